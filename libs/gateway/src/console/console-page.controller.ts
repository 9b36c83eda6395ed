import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Public } from '@app/platform/auth';
import { Controller, Get, Header, Res } from '@nestjs/common';
import type { Response } from 'express';

const PACKAGE = createRequire(import.meta.url).resolve('@app/gateway/package.json');
const BUNDLE = join(dirname(PACKAGE), 'dist/console');

// Nothing but the bundle may run, and no other page may frame the console's buttons.
const POLICY = "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

const PAGE = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Waybill console</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="/console/main.css">
    <script defer src="/console/main.js"></script>
  </head>
  <body><noscript>The console needs JavaScript.</noscript></body>
</html>`;

/** The page holds no data, so it needs no token; its API does. */
@Controller('console')
@Public()
export class ConsolePageController {
  @Get()
  @Header('Content-Security-Policy', POLICY)
  page(): string {
    return PAGE;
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
