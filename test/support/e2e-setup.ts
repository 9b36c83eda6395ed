import { serveStack } from '../../libs/cli/src/testing/stack-setup.js';
import { startTraceReceiver } from './trace-receiver.js';

/** The stack of `sharedStack()`, with a receiver for its traces. */
export async function setup() {
  const traces = await startTraceReceiver();
  process.env.E2E_TRACES_URL = traces.url;
  const stop = await serveStack({
    NODE_OPTIONS: process.env.NODE_OPTIONS ?? '',
    OTEL_EXPORTER_OTLP_ENDPOINT: traces.url,
    OTEL_BSP_SCHEDULE_DELAY: '500',
  });
  return async () => {
    await stop();
    traces.close();
  };
}
