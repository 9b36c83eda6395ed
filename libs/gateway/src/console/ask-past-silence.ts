import type { Instances, ServiceRequest, ServiceResponse } from '../services/instances.js';

/** A report takes 2 s while an instance is silent, and the console waits for 6. A probe needs up to 4. */
const ASK_AGAIN_AT_MS = [1000, 2000, 3000, 4500];
/** They cost Postgres next to nothing, however often they are asked for. */
const REPORTS = ['/ops/status', '/ops/overview'];

/**
 * Sends a read, and asks again while there is no answer, since a frozen instance says nothing and it
 * takes another to report that. A lone address is asked again too: it may be a balancer's. Any read
 * but a report may simply be slow, so it is repeated only once its instance is known to be down.
 */
export function askPastSilence(
  instances: Instances,
  service: string,
  request: ServiceRequest,
): Promise<ServiceResponse> {
  const settled = new AbortController();
  const { signal } = settled;
  let timers: NodeJS.Timeout[] = [];
  let among = instances.candidates(service);
  // Each request goes on to the next instance by itself, so one that fails has found none.
  return new Promise<ServiceResponse>((resolve, reject) => {
    const ask = (): void =>
      void instances.send(service, { ...request, among, signal }).then(resolve, reject);
    const askAgain = (): void => {
      const [asked, ...others] = among;
      if (!asked) return;
      if (!REPORTS.includes(request.path) && !(others.length > 0 && instances.isDown(asked)))
        return;
      among = [...others, asked];
      ask();
    };
    ask();
    timers = ASK_AGAIN_AT_MS.map((delay) => setTimeout(askAgain, delay));
  }).finally(() => {
    timers.forEach(clearTimeout);
    settled.abort();
  });
}
