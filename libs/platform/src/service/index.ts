export { Idempotent } from '../idempotency/idempotent.js';
export { attachService } from './attach-service.js';
export { ServiceModule } from './service.module.js';
export { type StartOptions, startService } from './start-service.js';
export type { AttachOptions } from './workers.module.js';
