import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ReceivedSpan {
  service: string;
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  kind: number;
  traceState?: string;
  attributes: Record<string, unknown>;
  links: { traceId: string }[];
  status: { code: number; message?: string };
}

/** Takes spans as OTLP/HTTP JSON, and gives those of one trace at `GET /<trace id>`. */
export async function startTraceReceiver() {
  const spans: ReceivedSpan[] = [];
  const server = createServer(async (request, response) => {
    response.setHeader('connection', 'close');
    if (request.url !== '/v1/traces') {
      return response.end(JSON.stringify(spans.filter((it) => `/${it.traceId}` === request.url)));
    }
    // A test may kill an app in the middle of its export.
    const { resourceSpans = [] }: any = await json(request).catch(() => ({}));
    for (const { resource, scopeSpans } of resourceSpans) {
      const { value } = resource.attributes.find(({ key }) => key === 'service.name');
      for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
        const attributes = span.attributes.map((it) => [it.key, ...Object.values(it.value)]);
        spans.push({
          ...span,
          attributes: Object.fromEntries(attributes),
          service: value.stringValue,
        });
      }
    }
    return response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, close: () => server.close() };
}

export async function spansOf(receiverUrl: string, traceId: string) {
  return (await (await fetch(`${receiverUrl}/${traceId}`)).json()) as ReceivedSpan[];
}
