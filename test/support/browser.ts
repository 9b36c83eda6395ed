import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const paths = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  const path = [...paths, MAC_CHROME].find((each) => existsSync(each));
  if (!path) throw new Error(`The browser tests need one of ${COMMANDS.join(', ')} on PATH.`);
  return path;
}

/**
 * A page in a headless Chromium that can reach only 127.0.0.1. `problems` gathers its uncaught
 * errors and whatever it asked of another host, so a test should end by expecting none.
 */
export async function openBrowser({ colorScheme = 'light' as 'light' | 'dark' } = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme });
  page.setDefaultTimeout(60_000);

  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('request', (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (protocol.startsWith('http') && hostname !== '127.0.0.1') problems.push(request.url());
  });
  return { page, problems, close: () => browser.close() };
}
