// All that the library may use of its Kafka client. No type here leads to one of kafkajs's.

// Reading
export {
  GroupSession,
  type Assigner,
  type Consumption,
  type SessionOptions,
} from './group-session.js';
export { readAgain, type OffsetRange } from './read-again.js';
export { chunksOfKept } from './chunks.js';
export { isMuch, Room } from './room.js';
export type { Message } from './record-batches.js';

// Producing
export { isRefusal } from './refusals.js';
export { Producer, type OutgoingMessage } from './producer.js';
export { sendRaw } from './send-raw.js';

// Administration
export { Admin, withAdmin, type NewTopic } from './admin.js';
export { lacks, onTopic, type Access } from './permissions.js';

// What all three tell of the cluster
export { idsDiffer, topicIn, type BrokerError, type TopicState } from './cluster-state.js';
