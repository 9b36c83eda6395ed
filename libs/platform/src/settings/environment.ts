export type Variables = Readonly<Record<string, string | undefined>>;

/** An app's raw variables: `process.env` in production, whatever a test passes otherwise. */
export class Environment {
  /** By name, without those that are empty. */
  readonly values: Variables;

  constructor(variables: Variables) {
    // `NAME=` in a .env or Compose file means "not set".
    const entries = Object.entries(variables).filter(([, value]) => value?.trim());
    this.values = Object.fromEntries(entries);
  }
}

/**
 * The variables of a process that the library runs. Those of an app that makes itself may have
 * the library's names for other purposes.
 */
export class DedicatedEnvironment extends Environment {}
