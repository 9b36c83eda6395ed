import { SpanKind, type Attributes } from '@opentelemetry/api';
import type { SpanStart } from '../observability/tracing.js';
import { metaOf, type Job, type MessageSource } from './job.js';

/** The span of one run of a job, with the attributes of OpenTelemetry's conventions for messaging. */
export function spanStartOf(job: Job): SpanStart {
  const { traceparent, tracestate, source, key = job.group } = metaOf(job);
  const published = /^publish:(.+)/.exec(job.type)?.[1];
  const operation = published ? 'send' : 'process';
  return {
    traceparent,
    tracestate: tracestate ?? textOf(source?.headers.tracestate),
    kind: published ? SpanKind.PRODUCER : SpanKind.CONSUMER,
    attributes: {
      'waybill.job.id': job.id,
      'waybill.job.group': job.group,
      'messaging.system': (published ?? source) ? 'kafka' : 'waybill',
      'messaging.operation.type': operation,
      'messaging.operation.name': operation,
      'messaging.destination.name': published ?? job.type,
      'messaging.message.id': job.id,
      ...(published && { 'messaging.kafka.message.key': key }),
      ...(source && attributesOf(source)),
    },
  };
}

function attributesOf({ topic, partition, offset, key, headers }: MessageSource): Attributes {
  return {
    'messaging.destination.name': topic,
    'messaging.destination.partition.id': String(partition),
    'messaging.message.id': textOf(headers.ce_id),
    'messaging.kafka.offset': Number(offset),
    'messaging.kafka.message.key': textOf(key),
  };
}

function textOf(stored: unknown): string | undefined {
  return typeof stored === 'string' ? stored : undefined;
}
