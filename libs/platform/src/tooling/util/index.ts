// Every command loads this file, so it must not load Nest, TypeORM or kafkajs.
export { formatMillis, isDuration, toMillis } from '../../util/duration.js';
export { describeError } from '../../util/errors.js';
