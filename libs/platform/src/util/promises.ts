/** Waits for `work` to settle, but no longer than `limitMs`. Tells whether it did. */
export async function settlesWithin(work: Promise<unknown>, limitMs: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => {
    if (limitMs < Infinity) timer = setTimeout(resolve, limitMs, false);
  });
  const settled = (): boolean => true;
  try {
    return await Promise.race([work.then(settled, settled), late]);
  } finally {
    clearTimeout(timer);
  }
}
