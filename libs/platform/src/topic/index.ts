export { defineExternalTopic, defineTopic, type Topic } from './define-topic.js';
export type { Format, WriterOptions } from './encoding.js';
export { int64 } from './int64.js';
export { isoDate } from './iso-date.js';
export type { MessageId } from './message-id.js';
