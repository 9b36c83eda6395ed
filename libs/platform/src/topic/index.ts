export { defineTopic, type Topic } from './define-topic.js';
export { int64 } from './int64.js';
export { isoDate } from './iso-date.js';
