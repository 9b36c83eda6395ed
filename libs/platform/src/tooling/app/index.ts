export { createApp } from '../../app/create-app.js';
export { SettingsError } from '../../settings/define-settings.js';
