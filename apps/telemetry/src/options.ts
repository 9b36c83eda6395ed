import type { StartOptions } from '@app/platform/service';

/** For `main.ts` and the tests alike. The webhook's signature is over the body's own bytes. */
export const options: StartOptions = { rawBody: true };
