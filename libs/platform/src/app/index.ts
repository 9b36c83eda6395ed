export type { Counter, Gauge, Histogram } from 'prom-client';
export { currentContext, withContext, type WorkContext } from '../observability/context.js';
export { Health, type HealthReport } from '../observability/health.js';
export { Metrics } from '../observability/metrics.js';
export { AppBaseModule } from './app-base.module.js';
export { AppIdentity } from './app-identity.js';
export { type AppOptions } from './set-up.js';
export { startApp } from './start-app.js';
