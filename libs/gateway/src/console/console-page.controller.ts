import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Public } from '@app/platform/auth';
import { CONSOLE_POLICY, consolePage } from '@app/platform/tooling/console';
import { Controller, Get, Header, Res } from '@nestjs/common';
import type { Response } from 'express';

const PACKAGE = createRequire(import.meta.url).resolve('@app/gateway/package.json');
const BUNDLE = join(dirname(PACKAGE), 'dist/console');

/** The page holds no data, so it needs no token; its API does. */
@Controller('console')
@Public()
export class ConsolePageController {
  @Get()
  @Header('Content-Security-Policy', CONSOLE_POLICY)
  page(): string {
    return consolePage('gateway');
  }

  @Get('main.js')
  script(@Res() response: Response): void {
    response.sendFile('main.js', { root: BUNDLE });
  }

  @Get('main.css')
  styles(@Res() response: Response): void {
    response.sendFile('main.css', { root: BUNDLE });
  }
}
