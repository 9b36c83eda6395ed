// What the gateway shares with the subgraphs. A service needs none of it.
export { callerHeaders, clientHeaders } from '../../app/caller-headers.js';
export {
  ALIAS_HEADER,
  IDEMPOTENCY_KEY,
  IDEMPOTENT_DIRECTIVE,
  IDEMPOTENT_QUERY,
} from '../../app/idempotency-key.js';
export { INSTANCE_HEADER } from '../../app/probes.js';
export { requireScopes } from '../../auth/caller.js';
export { credentialsOf } from '../../auth/callers.js';
export { nameRoute } from '../../observability/request-spans.js';
export { parseExactly, stringifyExactly } from '../../util/exact-json.js';
export { ApiError } from '../api-error.js';
export { Admission } from './admit-requests.js';
export { createSocketServer, noteSocketNumbers, socketOptions } from './admit-sockets.js';
export { parseDatesStrictly } from './date-time.js';
export { checkNumbers, exactLiterals } from './exact-numbers.js';
export { formatError, isDatabaseOutage } from './format-error.js';
export { MAX_COST_HEADER, RESUMED_HEADER } from './gateway-headers.js';
