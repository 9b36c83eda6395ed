export { AuthModule } from './auth.module.js';
export { AuthSettings } from './auth.settings.js';
export { Authenticator } from './authenticator.js';
export { type Caller } from './caller.js';
export { CurrentCaller, Public, Scopes } from './scopes.js';
