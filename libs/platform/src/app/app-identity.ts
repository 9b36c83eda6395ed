import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';

/** Which app this is, by the `name` that its root module gives, and which instance of it. */
export class AppIdentity {
  /** New at each start, so that a restarted process never passes for the one that died. */
  readonly instanceId = `${hostname()}-${process.pid}-${randomBytes(3).toString('hex')}`;

  constructor(
    /** What people see, in logs, metrics and traces. */
    readonly name: string,
    /** What Kafka and Postgres know it by. It outlasts a rename, so store nothing under `name`. */
    readonly id = name,
  ) {
    for (const [option, value] of Object.entries({ name, id })) {
      if (typeof value === 'string' && /^[a-z][a-z0-9-]{0,47}$/.test(value)) continue;
      throw new TypeError(`App ${option} "${value}" must be lower-case letters, digits and "-"`);
    }
  }
}
