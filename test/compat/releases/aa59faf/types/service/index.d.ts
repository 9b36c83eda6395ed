export { ServiceModule } from './service.module.js';
export { startService } from './start-service.js';
