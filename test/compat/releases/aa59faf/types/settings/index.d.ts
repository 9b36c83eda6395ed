export { count, defineSettings, duration } from './define-settings.js';
export { Environment } from './environment.js';
