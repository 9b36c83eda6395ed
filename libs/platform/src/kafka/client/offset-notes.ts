import { idsDiffer, type TopicState } from './cluster-state.js';

/** The note that Kafka keeps with a committed offset: who committed it, and in which topic. */
export function noteFor(service: string, topic: TopicState): string {
  return `service:${service} ${topic.id ? beforeId(topic) + topic.id : ''}`;
}

/** Undefined if another kind of client, or an earlier release, made the commit. */
export function serviceIn(note: string | null | undefined): string | undefined {
  return /^service:(\S+) /.exec(note ?? '')?.[1];
}

/**
 * Kafka forgets the offsets of a deleted topic, but takes a late commit of them for the topic that
 * replaces it. Such an offset is to be ignored.
 */
export function isOfFormerTopic(note: string | null | undefined, topic: TopicState): boolean {
  return idsDiffer(note?.split(beforeId(topic))[1], topic.id);
}

/** It names the cluster, because a mirror copies the notes to one where the topic has another id. */
function beforeId({ clusterId }: TopicState): string {
  return `cluster:${clusterId} topic:`;
}
