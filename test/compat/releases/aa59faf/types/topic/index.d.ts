export { defineTopic, type Topic } from './define-topic.js';
export { isoDate } from './iso-date.js';
