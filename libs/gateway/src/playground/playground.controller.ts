import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { Public } from '@app/platform/auth';
import { Controller, Get, Logger, Redirect, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { ServiceList } from '../services/service-list.js';
import { type Example, splitExamples } from './examples.js';
import { renderPage } from './page.js';

/** The page needs no token; its operations do. */
@Controller()
@Public()
export class PlaygroundController {
  private readonly examples: Example[];
  private compressed?: Promise<Buffer>;

  constructor(services: ServiceList) {
    this.examples = services.all.flatMap(({ name, examples = '' }) => {
      try {
        return splitExamples(examples);
      } catch (error) {
        // Examples are not worth an outage of the API.
        new Logger('Playground').warn(
          `apps/${name}/examples.graphql is left out: ${String(error)}`,
        );
        return [];
      }
    });
  }

  @Get()
  @Redirect('/graphql')
  home(): void {}

  @Get('graphql')
  async page(@Req() request: Request, @Res() response: Response): Promise<void> {
    // The page is 9 MB, so it is loaded on first use and compressed once.
    this.compressed ??= renderPage(this.examples).then((page) => promisify(gzip)(page));
    const compressed = await this.compressed;
    response.type('html').vary('Accept-Encoding');
    response.set({ 'Cache-Control': 'no-cache', 'X-Frame-Options': 'DENY' });
    if (request.acceptsEncodings('gzip')) response.set('Content-Encoding', 'gzip').send(compressed);
    else response.send(await promisify(gunzip)(compressed));
  }
}
