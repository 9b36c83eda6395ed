import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';

/** Which app this is, by the `name` that its root module gives, and which instance of it. */
export class AppIdentity {
  /** New at each start, so that a restarted process never passes for the one that died. */
  readonly instanceId = `${hostname()}-${process.pid}-${randomBytes(3).toString('hex')}`;

  constructor(readonly name: string) {
    if (!/^[a-z][a-z0-9-]{0,47}$/.test(name)) {
      throw new TypeError(`App name "${name}" must be lower-case letters, digits and "-"`);
    }
  }
}
