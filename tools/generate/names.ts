import { CommandError } from '../workspace/command-error.js';
import { SERVICE_NAME } from '../workspace/services.js';

/** Postgres cuts a name at 63 bytes, and a service's index names are longer than its own. */
const MAX_LENGTH = 40;

/** What the files that import a topic or a job import too. */
const LIBRARY_NAMES = new Set(
  `AppModule Controller Ctx DataSource Injectable JobContext Jobs Logger Module OnJob OnMessage
   Outbox Payload ServiceModule SubgraphModule`.split(/\s+/),
);

export function checkName(kind: string, name: string, example: string): void {
  if (SERVICE_NAME.test(name) && name.length <= MAX_LENGTH) return;
  throw new CommandError(
    `${JSON.stringify(name)} is not a valid ${kind} name. Use lower-case words joined by hyphens, such as ` +
      `${example}: a letter first, then letters and digits, and at most ${MAX_LENGTH} characters.`,
  );
}

/** The constant that holds a topic or a job: `OrderPlaced` for order-placed. */
export function constantName(name: string): string {
  const constant = pascalCase(name);
  if (LIBRARY_NAMES.has(constant) || constant in globalThis) {
    throw new CommandError(
      `"${name}" is reserved: in code it would be ${constant}, which means something else there.`,
    );
  }
  return constant;
}

export function pascalCase(name: string): string {
  return name.replaceAll(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase());
}

export function camelCase(name: string): string {
  return name.charAt(0) + pascalCase(name).slice(1);
}
