import { CommandError } from '../workspace/command-error.js';
import { SERVICE_NAME } from '../workspace/services.js';

/** Postgres cuts a name at 63 bytes, and a service's index names are longer than its own. */
const MAX_LENGTH = 40;

/** A file's name holds 255 bytes, with its endings. */
const MAX_TOPIC_FILE_LENGTH = 200;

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

/** The constant that holds a job: `SendInvoice` for send-invoice. */
export function constantName(name: string): string {
  const constant = pascalCase(name);
  if (isReserved(constant)) {
    throw new CommandError(
      `"${name}" is reserved: in code it would be ${constant}, which means something else there.`,
    );
  }
  return constant;
}

/**
 * A topic's file and constant: order-placed and `OrderPlaced`, for order.placed, OrderPlaced or
 * ORDER_PLACED. The topic's name is often not ours to choose, so these give way to it.
 */
export function topicNames(topic: string): { file: string; constant: string } {
  const words = topic
    .replaceAll(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-')
    .toLowerCase()
    .slice(0, MAX_TOPIC_FILE_LENGTH)
    .split(/[._-]/)
    .filter(Boolean);
  if (!/^[a-z]/.test(words[0] ?? '')) words.unshift('topic');
  const name = words.join('-');
  const file = name === 'index' || isReserved(pascalCase(name)) ? `${name}-topic` : name;
  return { file, constant: pascalCase(file) };
}

function isReserved(constant: string): boolean {
  return LIBRARY_NAMES.has(constant) || constant in globalThis;
}

export function pascalCase(name: string): string {
  return name.replaceAll(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase());
}

export function camelCase(name: string): string {
  return name.charAt(0) + pascalCase(name).slice(1);
}
