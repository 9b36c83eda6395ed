import { SpanKind } from '@opentelemetry/api';
import type { Job, JobMeta } from '../jobs/job.js';
import type { SpanStart } from '../observability/tracing.js';
import { publishJobType } from './outbox/outbox.js';

const PUBLISH = publishJobType('');

/** What OpenTelemetry's conventions add to the span of a job that sends a message, or came from one. */
export function messageSpan(job: Job, { source, key = job.group }: JobMeta): SpanStart | undefined {
  if (job.type.startsWith(PUBLISH)) {
    const attributes = {
      'messaging.system': 'kafka',
      'messaging.operation.type': 'send',
      'messaging.operation.name': 'send',
      'messaging.destination.name': job.type.slice(PUBLISH.length),
      'messaging.kafka.message.key': key,
    };
    return { kind: SpanKind.PRODUCER, attributes };
  }
  if (!source) return undefined;
  const attributes = {
    'messaging.system': 'kafka',
    'messaging.destination.name': source.topic,
    'messaging.destination.partition.id': String(source.partition),
    'messaging.message.id': textOf(source.headers.ce_id),
    'messaging.kafka.offset': Number(source.offset),
    'messaging.kafka.message.key': textOf(source.key),
  };
  return { tracestate: textOf(source.headers.tracestate), attributes };
}

function textOf(stored: unknown): string | undefined {
  return typeof stored === 'string' ? stored : undefined;
}
