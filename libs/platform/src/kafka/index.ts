export { OnMessage, OnMessageBatch } from './decorators.js';
export { Outbox } from './outbox/outbox.js';
