import {
  context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Span,
} from '@opentelemetry/api';
import type { NextFunction, Request, Response } from 'express';

const tracer = trace.getTracer('waybill');
let stopExporter: (() => Promise<void>) | undefined;

export function isTracing(): boolean {
  return stopExporter !== undefined;
}

/** Starts exporting spans over OTLP/HTTP. The SDK is loaded only then. */
export async function startTracing(service: string, endpoint: string): Promise<void> {
  if (isTracing()) return;
  const { NodeTracerProvider, BatchSpanProcessor } = await import('@opentelemetry/sdk-trace-node');
  const { OTLPTraceExporter } = await import('@opentelemetry/exporter-trace-otlp-http');
  const { resourceFromAttributes } = await import('@opentelemetry/resources');
  const exporter = new OTLPTraceExporter({ url: `${endpoint.replace(/\/$/, '')}/v1/traces` });
  const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ 'service.name': service }),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  provider.register();
  stopExporter = () => provider.shutdown();
}

export async function stopTracing(): Promise<void> {
  // A collector that is down must not spoil the shutdown.
  await stopExporter?.().catch(() => undefined);
}

/** The W3C `traceparent` of the work under way, to be stored with what it enqueues. */
export function currentTraceparent(): string | undefined {
  if (!isTracing()) return undefined;
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent;
}

export function traceIdOf(traceparent: string | undefined): string | undefined {
  return /^[\da-f]{2}-([\da-f]{32})-/.exec(traceparent ?? '')?.[1];
}

export interface SpanStart {
  traceparent: string | undefined;
  attributes: Attributes;
}

/**
 * Runs `work` with a span in each of the traces it continues. What a batch enqueues can join only
 * one of them, so that span and the others link to each other.
 */
export async function inSpans(
  name: string,
  starts: SpanStart[],
  work: () => Promise<void>,
): Promise<void> {
  const spans = starts.map(({ traceparent, attributes }) => {
    const parent = propagation.extract(ROOT_CONTEXT, { traceparent });
    return tracer.startSpan(name, { kind: SpanKind.CONSUMER, attributes }, parent);
  });
  const lead =
    spans.find((span, index) => span.isRecording() && starts[index]?.traceparent) ??
    (spans[0] as Span);
  for (const span of spans.filter((it) => it !== lead)) {
    span.addLink({ context: lead.spanContext() });
    lead.addLink({ context: span.spanContext() });
  }
  try {
    await context.with(trace.setSpan(ROOT_CONTEXT, lead), work);
  } catch (error) {
    for (const span of spans)
      span.setStatus({ code: SpanStatusCode.ERROR, message: String(error) });
    throw error;
  } finally {
    for (const span of spans) span.end();
  }
}

/** Express middleware: a server span for each request, continuing the caller's trace. */
export function traceRequests(request: Request, response: Response, next: NextFunction): void {
  if (/^\/(health|metrics|ops|console)\b/.test(request.path)) return next();
  const parent = propagation.extract(ROOT_CONTEXT, request.headers);
  const span = tracer.startSpan(
    `${request.method} ${request.path}`,
    { kind: SpanKind.SERVER },
    parent,
  );
  response.once('close', () => {
    if (response.statusCode >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
    span.setAttribute('http.response.status_code', response.statusCode).end();
  });
  context.with(trace.setSpan(parent, span), next);
}
