/** Nothing but the bundle may run, and no other page may frame the console's buttons. */
export const CONSOLE_POLICY =
  "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

/** `server` is what the page calls the program that serves it. */
export function consolePage(server: 'gateway' | 'console command'): string {
  return `<!doctype html>
<html lang="en" data-server="${server}">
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
}
