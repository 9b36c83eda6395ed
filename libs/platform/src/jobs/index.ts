export type { Duration } from '../util/duration.js';
export { OnJob, OnJobBatch } from './decorators.js';
export { defineJob, defineRecurringJob, type JobDefinition, type Tick } from './define-job.js';
export { Jobs } from './enqueue/jobs.js';
export { PermanentError, RetryLater } from './errors.js';
export { BatchContext, JobContext, type JobInfo } from './job-context.js';
export { defineLimit, type Limit } from './limits/define-limit.js';
export type { Policy } from './policy.js';
export type { MessageSource } from './job.js';
