export { Health } from '../observability/health.js';
export { Metrics } from '../observability/metrics.js';
export { AppBaseModule } from './app-base.module.js';
export { AppIdentity } from './app-identity.js';
export { startApp } from './start-app.js';
