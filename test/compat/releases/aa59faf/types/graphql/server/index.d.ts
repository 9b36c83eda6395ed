export { ApiError } from '../api-error.js';
export { admitRequests, callerOf } from './admit-requests.js';
export { authenticateSocket, createSocketServer, credentialsOf } from './admit-sockets.js';
export { parseDatesStrictly } from './date-time.js';
export { formatError } from './format-error.js';
