import type { Encoding, WriterOptions } from '../../topic/encoding.js';
import { describeError } from '../../util/errors.js';
import { Loop } from '../../util/loop.js';
import { writeFrame } from './frame.js';
import type { Registry } from './registry.js';
import { FORMATS, type RegistryFormat, type Schemas } from './schemas.js';

const REFRESH_MS = 60_000;
const AFTER_MISFIT_MS = 1000;

type Part = 'key' | 'value';

interface Target {
  /** Names the schema in errors. */
  name: string;
  encode: (json: string) => Buffer;
}

/** A message as it goes to Kafka. */
export interface Encoded {
  key: string | Buffer;
  value: string | Buffer | null;
}

/** Encodes one topic's messages, and keeps up with the schemas that they are to be written with. */
export class Writer {
  readonly contentType: string;
  readonly loop: Loop;

  /** From the registry, or until it has answered, those that the contract spells out. */
  private targets: Partial<Record<Part, Target>> = {};
  private hasIds = false;

  constructor(
    /** Its name in Kafka, which its subjects follow. */
    private readonly topic: string,
    private readonly encoding: Encoding & { format: RegistryFormat },
    private readonly registry: Registry,
    private readonly schemas: Schemas,
  ) {
    this.contentType = FORMATS[encoding.format].contentType;
    this.loop = new Loop(`Schemas of ${topic}`, () => this.refresh());
  }

  /** Compiles the schemas that the contract spells out, which takes no registry. */
  async prepare(): Promise<void> {
    const { schemaType } = FORMATS[this.encoding.format];
    for (const part of ['key', 'value'] as const) {
      const { schema, message } = this.optionsOf(part) ?? {};
      if (schema === undefined) continue;
      const name = `the ${part} schema in the contract of "${this.topic}"`;
      const codec = await this.schemas.compile(name, { schema, schemaType });
      this.targets[part] = { name, encode: named(name, () => codec.encoder(message)) };
    }
  }

  /** Asks the registry, and returns when to ask again. */
  async refresh(): Promise<number> {
    const [key, value] = await Promise.all([this.resolve('key'), this.resolve('value')]);
    this.targets = { key, value };
    this.hasIds = true;
    return REFRESH_MS;
  }

  /** Throws until the registry has answered once. From then on its outages stop nothing. */
  assertReady(): void {
    if (!this.hasIds)
      throw new Error(this.loop.problem ?? 'The schema registry has not answered yet');
  }

  /** Throws if the message does not fit. Until `assertReady` passes, that is all it is good for. */
  encode(key: string, json: string): Encoded {
    const { key: forKey, value: forValue } = this.targets;
    return {
      key: forKey ? this.fit('key', forKey, () => encodeKey(forKey, key)) : key,
      value:
        json === 'null' || !forValue
          ? null
          : this.fit('value', forValue, () => forValue.encode(json)),
    };
  }

  private fit(part: Part, { name }: Target, encode: () => Buffer): Buffer {
    try {
      return encode();
    } catch (error) {
      // Perhaps a newer version takes it.
      this.loop.wake(AFTER_MISFIT_MS);
      throw new Error(
        `A ${part} for topic "${this.topic}" does not fit ${name}: ${describeError(error)}`,
      );
    }
  }

  private async resolve(part: Part): Promise<Target | undefined> {
    if (part === 'key' && this.encoding.keys === 'plain') return undefined;
    const options = this.optionsOf(part);
    const {
      subject = `${this.topic}-${part}`,
      version = 'latest',
      schema,
      message,
    } = options ?? {};
    const { schemaType } = FORMATS[this.encoding.format];
    const id = await (schema === undefined
      ? this.registry.idOfVersion(subject, version)
      : this.registry.idOfSchema(subject, { schema, schemaType }));
    if (id === undefined) {
      // Keys that were encoded stay so, or they would move to other partitions.
      if (part === 'key' && !options) return this.targets.key;
      throw new Error(missing(subject, options));
    }
    const name = `schema ${id} of subject "${subject}"`;
    const codec = await this.schemas.byId(id);
    if (part === 'value' && codec.schemaType !== schemaType) {
      throw new Error(
        `The contract says ${this.encoding.format}, but ${name} is ${codec.schemaType}`,
      );
    }
    const encode = named(name, () => codec.encoder(message));
    return { name, encode: (json) => writeFrame({ id, data: encode(json) }) };
  }

  private optionsOf(part: Part): WriterOptions | undefined {
    const { writer, keys } = this.encoding;
    if (part === 'value') return writer;
    return keys === 'plain' ? undefined : keys;
  }
}

/** A key is text. For a schema that takes no text, it is the JSON of the number or the record. */
function encodeKey({ encode }: Target, key: string): Buffer {
  try {
    return encode(JSON.stringify(key));
  } catch (asText) {
    try {
      return encode(key);
    } catch (asJson) {
      throw asJson instanceof SyntaxError ? asText : asJson;
    }
  }
}

function named<T>(name: string, make: () => T): T {
  try {
    return make();
  } catch (error) {
    throw new Error(`Cannot publish with ${name}: ${describeError(error)}`);
  }
}

function missing(subject: string, { schema, version }: WriterOptions = {}): string {
  if (version !== undefined) return `The schema registry has no version ${version} of "${subject}"`;
  return schema === undefined
    ? `The schema registry has no subject "${subject}". Register a schema under it`
    : `Subject "${subject}" does not hold the contract's schema. Register it, or set SCHEMA_REGISTRY_REGISTER=true`;
}
