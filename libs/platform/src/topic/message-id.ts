import { z } from 'zod';

/**
 * Where a message's id is: in a header, or in a field of the value, with dots for a nested one. A
 * list names the parts of an id that has several. Messages with the same id are handled once.
 *
 * @example
 * id: { header: 'id' } // Debezium's outbox
 * id: { field: ['source', 'id'] } // A structured CloudEvent
 */
export type MessageId = { header: string | string[] } | { field: string | string[] };

const name = z.string().min(1);
const names = z.union([name, z.array(name).min(1)]);
const schema = z.union([z.strictObject({ header: names }), z.strictObject({ field: names })]);

/** Returns `id`, unless it is misspelt and would never be found. */
export function checkMessageId(topic: string, id: MessageId | undefined): MessageId | undefined {
  if (id === undefined || schema.safeParse(id).success) return id;
  throw new TypeError(
    `The "id" of topic "${topic}" must be { header } or { field }, with a name or a list of names`,
  );
}
