import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { Controller, Get, Logger, Redirect, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { ServiceList } from '../services/service-list.js';
import { splitExamples } from './examples.js';

// GraphiQL sends its Headers pane only over HTTP, and a subscription needs the token too.
const READ_HEADERS = `() => JSON.parse(localStorage.getItem('graphiql:headers') || '{}')`;
// A tab may keep an offset from an animation, and would jump from under the pointer when pressed.
const STEADY_TABS = '.graphiql-tab { transform: none !important }';

/** GraphiQL in one page that loads nothing else. It needs no token; its operations do. */
@Controller()
export class PlaygroundController {
  private readonly examples: string[];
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
    const compressed = await (this.compressed ??= this.render());
    response.type('html').vary('Accept-Encoding');
    response.set({ 'Cache-Control': 'no-cache', 'X-Frame-Options': 'DENY' });
    if (request.acceptsEncodings('gzip')) response.set('Content-Encoding', 'gzip').send(compressed);
    else response.send(await promisify(gunzip)(compressed));
  }

  /** The page is 9 MB, so it is loaded on first use and compressed once. */
  private async render(): Promise<Buffer> {
    const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
    const options = {
      title: 'Playground',
      subscriptionsProtocol: 'WS' as const,
      ...(this.examples.length > 0 && { defaultTabs: this.examples.map((query) => ({ query })) }),
    };
    // The options go into a script as JSON, which holds no function and may hold "</script>".
    const json = JSON.stringify(options);
    const script = `{ ...${json.replaceAll('<', '\\u003c')}, connectionParams: ${READ_HEADERS} }`;
    const page = renderGraphiQL(options)
      .replace(json, () => script)
      .replace('<style>', `<style>${STEADY_TABS}</style><style>`);
    return promisify(gzip)(page);
  }
}
