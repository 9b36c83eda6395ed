/**
 * Resolves on Ctrl-C, SIGTERM, or the loss of the terminal, of the output's reader, or of the npm
 * process that started us. The listeners stay, because npm repeats a Ctrl-C that we also get.
 */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => resolve());
    if (process.env.npm_lifecycle_event) {
      const parent = process.ppid;
      setInterval(() => process.ppid !== parent && resolve(), 250);
    }
  });
}
