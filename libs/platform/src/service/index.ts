export { ServiceModule } from './service.module.js';
export { type StartOptions, startService } from './start-service.js';
