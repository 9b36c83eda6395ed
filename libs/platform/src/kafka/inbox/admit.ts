import { tenantOf, type MessageSource } from '../../jobs/job.js';
import { describeError } from '../../util/errors.js';
import type { Reader } from '../formats/reader.js';
import { idOf, rawMessage, scalarText, type RawMessage } from './raw-message.js';
import { ANY_GROUP, type Subscription } from './subscription.js';

/** What becomes of a message that the filter lets through. */
export interface Admission {
  /** A job's payload, or why it is refused. */
  outcome: { payload: string } | { error: string; value: Buffer | null };
  /** Where the handler takes the group from the value. */
  group?: string | typeof ANY_GROUP;
  tenant?: string;
  /** The parts of its id, where the subscription says where that is. An invalid one has them too. */
  id?: unknown[];
}

/**
 * Judges a message, on arrival and whenever one that was refused is tried again. It is undefined for one that
 * the filter drops, and never throws.
 */
export function admit(
  subscription: Subscription,
  reader: Reader,
  source: MessageSource,
  value: Buffer | null,
): Admission | undefined {
  let text: string | undefined;
  const json = (): string | null => value && (text ??= reader.value(value, source.headers));
  // It throws for a name that cannot be told, or a filter would drop the message for good.
  const record = (): string | undefined =>
    source.record ?? (value ? reader.record(value, source.headers) : undefined);
  const raw = (): RawMessage => rawMessage(source, json, record);
  const message = (subscription.filter ?? subscription.id) && raw();
  const findId = (): unknown[] | undefined =>
    message && subscription.id && idOf(subscription.id, source, message);
  try {
    if (message && !isWanted(subscription, message)) return undefined;
    const payload =
      value && subscription.admitBytes
        ? subscription.admitBytes(value)
        : subscription.admit(json());
    const group = groupOf(subscription, payload);
    const tenant = subscription.fairBy && tenantFor(subscription, payload, raw());
    return { outcome: { payload }, group, tenant, id: findId() };
  } catch (error) {
    const group = guessedGroup(subscription, message || raw());
    return { outcome: { error: describeError(error), value }, group, id: findId() };
  }
}

function isWanted({ name, filter }: Subscription, message: RawMessage): boolean {
  if (!filter) return true;
  try {
    const wanted: unknown = filter(message);
    if (!(wanted instanceof Promise)) return Boolean(wanted);
    wanted.catch(() => undefined);
    throw new Error('it must answer at once, and not with a promise');
  } catch (cause) {
    throw new Error(`The filter of "${name}" failed`, { cause });
  }
}

/** What breaks the contract is seldom the field that names the group, so the refusal is that group's. */
function guessedGroup(subscription: Subscription, message: RawMessage): string | undefined {
  if (!subscription.guessGroup) return undefined;
  try {
    return scalarText(subscription.guessGroup(message.value as never)) || undefined;
  } catch {
    return undefined;
  }
}

function tenantFor(
  { name, fairBy }: Subscription,
  payload: string,
  message: RawMessage,
): string | undefined {
  try {
    return payload === 'null' ? undefined : tenantOf(fairBy?.(payload, message));
  } catch (cause) {
    throw new Error(`The "fairBy" of "${name}" failed`, { cause });
  }
}

/** A tombstone has no value to take it from. */
function groupOf({ name, group }: Subscription, payload: string): Admission['group'] {
  if (!group || payload === 'null') return undefined;
  try {
    const found = group(payload);
    if (found === ANY_GROUP) return found;
    const text = scalarText(found);
    if (text) return text;
    throw new Error(`it gave ${text === '' ? 'an empty text' : `${String(found)}, and not text`}`);
  } catch (cause) {
    throw new Error(`The group of "${name}" failed`, { cause });
  }
}
