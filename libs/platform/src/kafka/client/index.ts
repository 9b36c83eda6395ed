// All that the library may use of its Kafka client. No type here leads to one of kafkajs's.
//
// Only kafkajs's connections, signing in and encoders are used. Its consumer lets aborted messages
// through when transactions interleave, reads only gzip, unpacks a whole fetch at once, overflows
// the stack on a large batch, and stops for good after some errors. It checks no checksum, leader
// epoch or topic id, and jumps to the end when an offset is out of range. `producer.ts` and
// `brokers.ts` say why its producer and its admin client are not used either.

// Reading
export { GroupSession, type Consumption, type SessionOptions } from './group-session.js';
export type { Assigner } from './assignment.js';
export { COMMIT_EVERY_MS } from './commits.js';
export { readAgain, type OffsetRange } from './read-again.js';
export { chunksOfKept, type Jump, type Place } from './chunks.js';
export { isMuch, Room } from './room.js';
export type { Message } from './record-batches.js';

// Producing
export { isRefusal } from './refusals.js';
export { Producer } from './producer.js';
export type { Delivery, OutgoingMessage, ProducerId, SendOptions } from './sends.js';
export { sendRaw } from './send-raw.js';

// Administration
export { Admin, withAdmin, type NewTopic } from './admin.js';
export { lacks, onTopic, type Access } from './permissions.js';

// What all three tell of the cluster
export { idsDiffer, topicIn, type BrokerError, type TopicState } from './cluster-state.js';
