import { typeOf } from './requests.js';

/** The broker's objections to a message itself, as against being unable to take any. */
const REFUSALS = new Set([
  'MESSAGE_TOO_LARGE',
  'RECORD_LIST_TOO_LARGE',
  'INVALID_RECORD',
  'CORRUPT_MESSAGE',
]);

/** Whether sending the same message again cannot help. */
export function isRefusal(error: unknown): boolean {
  return REFUSALS.has(typeOf(error));
}
