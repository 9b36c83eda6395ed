import { chromium } from 'playwright-core';
import { program } from './programs.js';

/**
 * A page in a headless Chromium that can reach only 127.0.0.1. `problems` gathers its uncaught
 * errors and whatever it asked of another host, so a test should end by expecting none.
 */
export async function openBrowser({ colorScheme = 'light' as 'light' | 'dark' } = {}) {
  const browser = await chromium.launch({
    executablePath: await program('chromium'),
    args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const problems: string[] = [];
  const newPage = async () => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme });
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (protocol.startsWith('http') && hostname !== '127.0.0.1') problems.push(request.url());
    });
    return page;
  };
  return { page: await newPage(), newPage, problems, close: () => browser.close() };
}
