export { OnMessage, OnMessageBatch } from './transport/decorators.js';
export { Outbox, type PublishOptions } from './outbox/outbox.js';
