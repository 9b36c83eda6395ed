export { OnMessage, OnMessageBatch } from './transport/decorators.js';
export { Outbox, type PublishOptions } from './outbox/outbox.js';
export { backfilled } from './backfill/backfilled.js';
export { TopicBacklog } from './admin/topic-backlog.js';
export type { RawMessage } from './inbox/raw-message.js';
export type { Start } from './start/start.js';
export type { KafkaToken, KafkaTokenProvider } from './sign-in/tokens.js';
