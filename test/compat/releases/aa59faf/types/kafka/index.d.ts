export { OnMessage, OnMessageBatch } from './transport/decorators.js';
export { Outbox } from './outbox/outbox.js';
