/** A `Date` header has whole seconds and takes a while to arrive, so it cannot tell of less. */
const TOLERANCE_MS = 2000;

let aheadMs = 0;

/** Takes in the `Date` header of an answer that has just come. */
export function setClock(header: string | null): void {
  const told = Date.parse(header ?? '') + 500 - Date.now();
  if (Math.abs(told - aheadMs) > TOLERANCE_MS) aheadMs = told;
}

/** A moment of the browser's clock, which may be wrong, by the server's. */
export function serverTime(browserTime = Date.now()): number {
  return browserTime + aheadMs;
}
