import { checkOptionNames } from '../util/option-names.js';

const FORMATS = ['json', 'avro', 'protobuf', 'json-schema'] as const;

/** How a topic's values are written. All but `json` are Confluent's wire format, with a registry. */
export type Format = (typeof FORMATS)[number];

/** Which of the registry's schemas to publish with. By default it is the subject's latest. */
export interface WriterOptions {
  /** By default the topic's name in Kafka, followed by `-value` or `-key`. */
  subject?: string;
  /** Stays with this version of the subject. */
  version?: number;
  /**
   * The schema's text, in place of `version`. The subject must already hold it, unless
   * `SCHEMA_REGISTRY_REGISTER` is true. Messages are checked against it even with no registry.
   */
  schema?: string;
  /** For Protobuf, the message type, such as `crm.Customer`. By default it is the file's first. */
  message?: string;
}

/** The options of a contract that say how its messages look in Kafka. */
export interface EncodingOptions {
  /** `json` by default. Handlers and the outbox see the same values whatever it is. */
  format?: Format;
  /** The schema that values are published with. Reading needs none: each value names its own. */
  writer?: WriterOptions;
  /**
   * With a registry format, a key in the wire format is decoded, and keys are published in it if
   * their subject exists. `plain` turns both off. Options say which schema to publish keys with.
   */
  keys?: 'plain' | WriterOptions;
}

/** How a topic's messages look in Kafka. */
export interface Encoding extends EncodingOptions {
  format: Format;
}

/** Picks the encoding out of a contract's options, and refuses those that cannot work together. */
export function encodingOf(topic: string, options: EncodingOptions): Encoding {
  const { format = 'json', writer, keys } = options;
  const writers = [writer, keys].filter((it) => typeof it === 'object');
  for (const it of writers) {
    checkOptionNames(`A writer of topic "${topic}"`, it, [
      'subject',
      'version',
      'schema',
      'message',
    ]);
  }
  const rules: [broken: boolean, problem: string][] = [
    [!FORMATS.includes(format), `has the format "${format}". Choose from ${FORMATS.join(', ')}`],
    [format === 'json' && writers.length > 0, 'names a registry schema, so it needs a "format"'],
    [
      writers.some((it) => it.version !== undefined && it.schema !== undefined),
      'names both a "version" and a "schema" to publish with. Choose one',
    ],
  ];
  const problem = rules.find(([broken]) => broken)?.[1];
  if (problem) throw new TypeError(`Topic "${topic}" ${problem}`);
  return { format, writer, keys };
}
