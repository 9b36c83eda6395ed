import type { KafkaSettings } from '../kafka-settings.js';
import { Brokers } from './brokers.js';
import type { TopicState } from './cluster-state.js';
import type { Message } from './record-batches.js';
import type { Room } from './room.js';
import { TopicReader } from './topic-reader.js';

const PROBLEM_CHECK_MS = 1000;

/** The offsets of a partition from `start` up to, and without, `end`. */
export interface OffsetRange {
  partition: number;
  start: number;
  end: number;
}

export interface Rereading {
  service: string;
  topic: string;
  ranges: OffsetRange[];
  signal: AbortSignal;
  room: Room;
  /** Gets each message once, in its partition's order. Calls do not overlap. */
  onMessages(messages: Message[], topic: TopicState): Promise<void>;
}

/** Reads ranges of a topic outside any group, and so leaves no trace in Kafka. */
export async function readAgain(settings: KafkaSettings, rereading: Rereading): Promise<void> {
  const { service, topic: name, ranges, signal, room } = rereading;
  signal.throwIfAborted();
  if (ranges.length === 0) return;
  const brokers = new Brokers(settings, service);
  try {
    const topic = await brokers.topic(name);
    signal.throwIfAborted();
    const positions = new Map(ranges.map(({ partition, ...range }) => [partition, range]));
    const reader: TopicReader = new TopicReader(settings, brokers, {
      topic,
      positions,
      room,
      onMessages: (messages) => rereading.onMessages(messages, topic),
      onJump: ({ partition, cause, from }) => {
        // Going back would make jobs of messages from before the range.
        if (cause === 'retention') return;
        reader.end(new Error(`Partition ${partition} was truncated before offset ${from}`));
      },
    });
    signal.addEventListener('abort', () => reader.end(signal.reason));
    const watch = setInterval(() => {
      const problem = reader.problem();
      if (problem) reader.end(new Error(problem));
    }, PROBLEM_CHECK_MS);
    const reason = await reader.run();
    clearInterval(watch);
    if (positions.size > 0) throw reason;
  } finally {
    brokers.close();
  }
}
