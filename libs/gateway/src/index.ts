export type { Limits } from './limits/limits.js';
export { type GatewayOptions, startGateway } from './start-gateway.js';
