export { count, defineSettings, duration, type SettingsClass } from './define-settings.js';
export { Environment } from './environment.js';
