import {
  context,
  createTraceState,
  isSpanContextValid,
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type ProxyTracerProvider,
  type Span,
  type SpanKind,
  type Tracer,
} from '@opentelemetry/api';
import type { TracingSettings } from './tracing-settings.js';

const TRACEPARENT = /^\s*(?!ff)[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})\b/;

export const tracer = (): Tracer => trace.getTracer('waybill');

let shutDown: (() => Promise<void>) | undefined;

/** Whether an SDK is registered, be it the library's or one that the app has started. */
export function isTracing(): boolean {
  const provider = trace.getTracerProvider() as Partial<ProxyTracerProvider>;
  return provider.getDelegateTracer?.('waybill') !== undefined;
}

/**
 * Starts tracing, if a collector or an exporter is named and the app has started no SDK of its own.
 * The SDK is loaded only then.
 */
export async function startTracing(app: string, settings: TracingSettings): Promise<void> {
  const isWanted =
    settings.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ??
    settings.OTEL_EXPORTER_OTLP_ENDPOINT ??
    settings.OTEL_TRACES_EXPORTER?.some((name) => name !== 'none');
  if (!isWanted || settings.OTEL_SDK_DISABLED === 'true' || isTracing()) return;
  const { registerSdk } = await import('./sdk.js');
  const provider = registerSdk(app, settings);
  shutDown = () => provider.shutdown();
}

/** Sends the spans that are left. An SDK that the app has started is the app's to stop. */
export async function stopTracing(): Promise<void> {
  // A collector that is down must not spoil the shutdown.
  await shutDown?.().catch(() => undefined);
}

/**
 * The trace of the work under way, to be stored with what it enqueues. It has W3C's form whatever
 * the propagators are, since a stored job outlives a setting.
 */
export function currentTrace(): TraceContext {
  const span = isTracing() ? trace.getSpanContext(context.active()) : undefined;
  if (!span || !isSpanContextValid(span)) return { traceparent: undefined, tracestate: undefined };
  const flags = span.traceFlags.toString(16).padStart(2, '0');
  return {
    traceparent: `00-${span.traceId}-${span.spanId}-${flags}`,
    tracestate: span.traceState?.serialize() || undefined,
  };
}

/** What `work` enqueues or publishes begins traces of its own. */
export function outsideTrace<T>(work: () => T): T {
  return context.with(ROOT_CONTEXT, work);
}

function continuing({ traceparent = '', tracestate }: TraceContext): Context {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(traceparent) ?? [];
  if (!traceId || !spanId || !flags) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId,
    spanId,
    traceFlags: Number.parseInt(flags, 16),
    traceState: tracestate ? createTraceState(tracestate) : undefined,
    isRemote: true,
  });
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
  const spans = starts.map(({ kind, attributes, ...stored }) =>
    tracer().startSpan(name, { kind, attributes }, continuing(stored)),
  );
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
