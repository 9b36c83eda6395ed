import { SpanKind } from '@opentelemetry/api';
import type { SpanStart } from '../observability/tracing.js';
import type { Handlers } from './handlers.js';
import { metaOf, type Job } from './job.js';

/** The span of one run of a job, with the attributes of OpenTelemetry's conventions for messaging. */
export function spanStartOf(job: Job, handlers: Handlers): SpanStart {
  const meta = metaOf(job);
  const message = handlers.messageSpan?.(job, meta);
  return {
    traceparent: meta.traceparent,
    tracestate: meta.tracestate ?? message?.tracestate,
    kind: message?.kind ?? SpanKind.CONSUMER,
    attributes: {
      'waybill.job.id': job.id,
      'waybill.job.group': job.group,
      'messaging.system': 'waybill',
      'messaging.operation.type': 'process',
      'messaging.operation.name': 'process',
      'messaging.destination.name': job.type,
      'messaging.message.id': job.id,
      ...message?.attributes,
    },
  };
}
