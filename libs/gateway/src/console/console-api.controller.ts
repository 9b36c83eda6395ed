import { Scopes } from '@app/platform/auth';
import { OPS_ROUTES } from '@app/platform/tooling/console';
import {
  BadGatewayException,
  Controller,
  Get,
  NotFoundException,
  Param,
  Post,
  Req,
  Res,
  UnsupportedMediaTypeException,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { Instances, type ServiceRequest } from '../services/instances.js';
import { ServiceError } from '../services/service-error.js';
import { ServiceList } from '../services/service-list.js';
import { askPastSilence } from './ask-past-silence.js';
import { LongRequests } from './long-requests.js';

const under = (routes: string[]): string[] => routes.map((route) => `:service/${route}`);

/** Passes `/console/api/<service>/<route>` on to the service's `/ops/<route>`, with the caller's token. */
@Controller('console/api')
@Scopes('ops')
export class ConsoleApiController {
  constructor(
    private readonly services: ServiceList,
    private readonly instances: Instances,
    private readonly longRequests: LongRequests,
  ) {}

  @Get('services')
  names(): string[] {
    return this.services.all.map(({ name }) => name);
  }

  @Get(under(OPS_ROUTES.reads))
  async read(
    @Param('service') service: string,
    @Req() request: Request,
    @Res() response: Response,
  ): Promise<void> {
    const passed = { ...this.passedOn(service, request), repeatable: true };
    const answer = askPastSilence(this.instances, service, passed);
    const { status, type, body } = await answer.catch(asBadGateway);
    // A proxy that has lost the service. The console would blame its page of HTML on the gateway.
    if (status >= 500 && !type?.includes('json')) {
      asBadGateway(new ServiceError(service, 'unavailable'));
    }
    response.status(status).type('json').set('Cache-Control', 'no-store').send(body);
  }

  @Post(under(OPS_ROUTES.searches))
  search(
    @Param('service') service: string,
    @Req() request: Request,
    @Res() response: Response,
  ): Promise<void> {
    return this.read(service, request, response);
  }

  @Post(under(OPS_ROUTES.actions))
  async act(
    @Param('service') service: string,
    @Req() request: Request,
    @Res() response: Response,
  ): Promise<void> {
    await this.longRequests
      .pipe(service, this.passedOn(service, request), response)
      .catch(asBadGateway);
  }

  private passedOn(service: string, request: Request): Omit<ServiceRequest, 'repeatable'> {
    const names = this.names();
    if (!names.includes(service)) {
      const known = names.join(', ') || 'none';
      throw new NotFoundException(`There is no service "${service}". The services: ${known}.`);
    }
    const method = request.method === 'POST' ? 'POST' : 'GET';
    // Another site's form can post anything but JSON.
    if (method === 'POST' && request.body === undefined) {
      throw new UnsupportedMediaTypeException('Send a body of type application/json');
    }
    const { pathname, search } = new URL(request.originalUrl, 'http://gateway');
    return {
      method,
      path: `/ops/${pathname.split('/').slice(4).join('/')}${search}`,
      headers: { authorization: request.headers.authorization, 'content-type': 'application/json' },
      body: method === 'POST' ? JSON.stringify(request.body) : undefined,
    };
  }
}

function asBadGateway(error: unknown): never {
  throw error instanceof ServiceError ? new BadGatewayException(error.message) : error;
}
