import { ForbiddenException, HttpException, Injectable, Logger } from '@nestjs/common';
import express, { type Request, type RequestHandler, type Response } from 'express';
import { LibraryRoutes } from '../../app/library-routes.js';
import { HOW_TO_SET_UP } from '../../auth/auth.settings.js';
import { Authenticator } from '../../auth/authenticator.js';
import { requireScopes } from '../../auth/caller.js';
import { callers } from '../../auth/callers.js';
import { faultOf } from '../../database/faults.js';
import { describeError } from '../../util/errors.js';

export interface OpsCall {
  body: unknown;
  query: unknown;
  params: Request['params'];
  /** The token's subject. */
  caller: string;
  response: Response;
}

/** What it resolves to is the answer, unless it has sent one itself. */
type Route = (call: OpsCall) => Promise<unknown>;

const parseJson = express.json({ limit: '32kb' });

/** Answers for itself, since an error that it passed on would reach the app's filters. */
const readBody: RequestHandler = (request, response, next) =>
  parseJson(request, response, (error?: unknown) => {
    if (!error) return next();
    const { statusCode, message } = error as Error & { statusCode: number };
    response.status(statusCode).json({ statusCode, message });
  });

/** Serves `/ops` to callers with the `ops` scope. Add its routes in `onModuleInit`. */
@Injectable()
export class OpsRouter {
  private readonly logger = new Logger('Ops');

  constructor(
    private readonly routes: LibraryRoutes,
    private readonly authenticator: Authenticator,
  ) {}

  get(path: string, route: Route): void {
    this.routes.add('get', `/ops/${path}`, this.serve(route));
  }

  post(path: string, route: Route): void {
    this.routes.add('post', `/ops/${path}`, this.serve(route), readBody);
  }

  private serve(route: Route): RequestHandler {
    return async (request, response) => {
      try {
        const caller = await this.admit(request);
        const { query, params } = request;
        const answer = await route({ body: request.body, query, params, caller, response });
        if (!response.headersSent) response.json(answer);
      } catch (error) {
        this.tellTheCause(error, response);
      }
    };
  }

  private async admit(request: Request): Promise<string> {
    if (!this.authenticator.isSetUp) {
      throw new ForbiddenException(`/ops is off until authentication is set up: ${HOW_TO_SET_UP}`);
    }
    const caller = callers.get(request) ?? (await this.authenticator.authenticate(request.headers));
    requireScopes(caller, ['ops']);
    return caller.subject;
  }

  /** An operator is better served by the cause than by "Internal server error". */
  private tellTheCause(error: unknown, response: Response): void {
    const statusCode = error instanceof HttpException ? error.getStatus() : 500;
    const blame = faultOf(error) === 'outage' ? 'Postgres: ' : '';
    const message = blame + describeError(error);
    if (statusCode === 500) this.logger.warn(message);
    response.status(statusCode).json({ statusCode, message });
  }
}

/** Aborts when the caller goes away. */
export function whileConnected(response: Response): AbortSignal {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.once('close', () => gone.abort(new Error('The caller went away')));
  return gone.signal;
}
