import axe from 'axe-core';
import type { Page } from 'playwright-core';

const MEASURE = `(async () => {
  if (!window.axe) { ${axe.source} }
  const { violations } = await window.axe.run({
    runOnly: ['wcag2a', 'wcag2aa', 'wcag21aa'],
    resultTypes: ['violations'],
  });
  const spilling = [document.documentElement, ...document.querySelectorAll('dialog, .card')]
    .filter((box) => box.scrollWidth > box.clientWidth);
  return [
    ...violations.flatMap(({ id, nodes }) => nodes.map((it) => id + ': ' + it.html + it.failureSummary)),
    ...spilling.map((box) => 'too wide: ' + (box.ariaLabel ?? box.tagName)),
  ];
})()`;

/** What axe finds against WCAG AA, such as faint text, and whatever is wider than its box. */
export const flawsOf = (page: Page) => page.evaluate<string[]>(MEASURE);
