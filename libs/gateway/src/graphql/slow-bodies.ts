import type { RequestHandler } from 'express';
import { bodyStopped } from '../rest/forwarder.js';

/** Answers a caller whose body stops coming, as the forwarder does. Node would wait 5 minutes. */
export function refuseSlowBodies(timeoutMs: number): RequestHandler {
  return (request, response, next) => {
    request.setTimeout(timeoutMs, () => {
      // What has come and is unread waits for the gateway, which may be fetching a token's key.
      if (response.headersSent || request.readableLength > 0) return;
      request.pause();
      const refusal = { message: bodyStopped(timeoutMs), extensions: { code: 'BAD_REQUEST' } };
      response
        .status(408)
        .set('Connection', 'close')
        .json({ errors: [refusal] });
    });
    // Node closes a silent connection unless someone listens, also while its answer is worked out.
    response.on('timeout', () => undefined);
    next();
  };
}
