import {
  context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type ProxyTracerProvider,
  type Span,
} from '@opentelemetry/api';
import type { NextFunction, Request, Response } from 'express';

const tracer = trace.getTracer('waybill');

/** The SDK reads OpenTelemetry's other variables itself, such as those for headers and sampling. */
interface ExportSettings {
  OTEL_EXPORTER_OTLP_ENDPOINT?: string;
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?: string;
  OTEL_SERVICE_NAME?: string;
  OTEL_SDK_DISABLED?: string;
}

let shutDown: (() => Promise<void>) | undefined;

/** Whether an SDK is registered, be it the library's or one that the app has started. */
export function isTracing(): boolean {
  const provider = trace.getTracerProvider() as Partial<ProxyTracerProvider>;
  return provider.getDelegateTracer?.('waybill') !== undefined;
}

/**
 * Exports spans over OTLP/HTTP, if a collector is named and the app has started no SDK of its own.
 * The SDK is loaded only then.
 */
export async function startTracing(app: string, settings: ExportSettings): Promise<void> {
  const url =
    settings.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ??
    settings.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/?$/, '/v1/traces');
  if (!url || settings.OTEL_SDK_DISABLED === 'true' || isTracing()) return;
  const { NodeTracerProvider, BatchSpanProcessor } = await import('@opentelemetry/sdk-trace-node');
  const { OTLPTraceExporter } = await import('@opentelemetry/exporter-trace-otlp-http');
  const { detectResources, envDetector, resourceFromAttributes } =
    await import('@opentelemetry/resources');
  const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ 'service.name': settings.OTEL_SERVICE_NAME ?? app }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url }))],
  });
  provider.register();
  shutDown = () => provider.shutdown();
}

/** Sends the spans that are left. An SDK that the app has started is the app's to stop. */
export async function stopTracing(): Promise<void> {
  // A collector that is down must not spoil the shutdown.
  await shutDown?.().catch(() => undefined);
}

/** The W3C trace context of the work under way, to be stored with what it enqueues. */
export function currentTrace(): TraceContext {
  const carrier: TraceContext = {};
  if (isTracing()) propagation.inject(context.active(), carrier);
  return { traceparent: carrier.traceparent, tracestate: carrier.tracestate };
}

export function traceIdOf(traceparent: string | undefined): string | undefined {
  return /^[\da-f]{2}-([\da-f]{32})-/.exec(traceparent ?? '')?.[1];
}

export interface TraceContext {
  traceparent?: string;
  tracestate?: string;
}

export interface SpanStart extends TraceContext {
  kind?: SpanKind;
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
  const spans = starts.map(({ kind, attributes, ...carrier }) => {
    const parent = propagation.extract(ROOT_CONTEXT, carrier);
    return tracer.startSpan(name, { kind, attributes }, parent);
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
  if (!isTracing() || /^\/(health|metrics|ops|console)\b/.test(request.path)) return next();
  // The app's own SDK may instrument HTTP, and then the request has its span already.
  const active = trace.getActiveSpan() as { kind?: SpanKind } | undefined;
  if (active?.kind === SpanKind.SERVER) return next();
  const parent = propagation.extract(ROOT_CONTEXT, request.headers);
  const span = tracer.startSpan(
    `${request.method} ${request.path}`,
    {
      kind: SpanKind.SERVER,
      attributes: { 'http.request.method': request.method, 'url.path': request.path },
    },
    parent,
  );
  response.once('close', () => {
    if (response.statusCode >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
    span.setAttribute('http.response.status_code', response.statusCode).end();
  });
  context.with(trace.setSpan(parent, span), next);
}
