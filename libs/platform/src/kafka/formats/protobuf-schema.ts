import type Protobuf from 'protobufjs';
import type * as Descriptors from 'protobufjs/ext/descriptor.js';
import type { SchemaFile } from './codec.js';

/** Types that a registry takes for granted, so that no reference leads to them. */
const KNOWN_TYPES: Record<string, string> = {
  'confluent.type.Decimal': 'bytes value = 1; uint32 precision = 2; int32 scale = 3;',
  'google.type.Date': 'int32 year = 1; int32 month = 2; int32 day = 3;',
  'google.type.Decimal': 'string value = 1;',
  'google.type.LatLng': 'double latitude = 1; double longitude = 2;',
  'google.type.Money': 'string currency_code = 1; int64 units = 2; int32 nanos = 3;',
  'google.type.TimeOfDay':
    'int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4;',
};
const KNOWN_FILES = Object.entries(KNOWN_TYPES).map(([name, fields]) =>
  name.replace(/(.*)\.(.*)/, `syntax = "proto3"; package $1; message $2 { ${fields} }`),
);
const WELL_KNOWN_FILES = [
  'any',
  'duration',
  'empty',
  'field_mask',
  'struct',
  'timestamp',
  'wrappers',
];

/** A message type, and the indexes that lead to it in its file. */
export interface IndexedType {
  indexes: number[];
  type: Protobuf.Type;
}

/** A message type's place among the others, in the shape of Protobuf's own descriptors. */
interface Outline {
  name?: string;
  nestedType?: Outline[];
}

/** Only types are taken from a file. Its services and options may need files that nobody supplies. */
interface ProtoFile {
  package: string;
  types: (Protobuf.Type | Protobuf.Enum)[];
  outlines: Outline[];
}

/** Parses schemas with protobufjs, which its caller has loaded. */
export class ProtobufParser {
  constructor(
    private readonly protobuf: typeof Protobuf,
    private readonly descriptors: Pick<typeof Descriptors, 'FileDescriptorProto'>,
  ) {}

  /** Lists a schema's own message types, in the order of their indexes. */
  parse(text: string, references: SchemaFile[]): IndexedType[] {
    const { Root, Type, common } = this.protobuf;
    const root = new Root();
    for (const name of WELL_KNOWN_FILES)
      root.addJSON(common.get(`google/protobuf/${name}.proto`)?.nested ?? {});
    const packageOf = (file: ProtoFile): Protobuf.NamespaceBase =>
      file.package ? root.define(file.package) : root;

    const main = this.read(text);
    const others = [...references.map((it) => it.text), ...KNOWN_FILES].map((it) => this.read(it));
    for (const file of [main, ...others]) {
      for (const type of file.types) if (!packageOf(file).get(type.name)) packageOf(file).add(type);
    }
    root.resolveAll();
    // An Any stays packed, as its type need not be one that the schema knows. Under its own name,
    // protobufjs would unpack it.
    root.lookupType('google.protobuf.Any').name = 'PackedAny';

    const list = (
      parent: Protobuf.NamespaceBase,
      outlines: Outline[],
      above: number[],
    ): IndexedType[] =>
      outlines.flatMap(({ name = '', nestedType = [] }, at) => {
        const type = parent.get(name);
        const indexes = [...above, at];
        return type instanceof Type ? [{ indexes, type }, ...list(type, nestedType, indexes)] : [];
      });
    return list(packageOf(main), main.outlines, []);
  }

  /** Some clients register a compiled file in base64, and some registries hand it back so. */
  private read(text: string): ProtoFile {
    return /^[\w+/]+=*$/.test(text) ? this.readCompiled(text) : this.readSource(text);
  }

  private readCompiled(base64: string): ProtoFile {
    const { Type, Enum } = this.protobuf;
    const file = this.descriptors.FileDescriptorProto.decode(
      Buffer.from(base64, 'base64'),
    ) as Descriptors.IFileDescriptorProto;
    const { package: name = '', syntax, messageType = [], enumType = [] } = file;
    const context = {
      edition: syntax === 'editions' ? '2023' : syntax,
      features: (file.options as { features?: object } | null)?.features,
      keepCase: true,
    };
    const types = [
      ...messageType.map((it) => Type.fromDescriptor(it, context)),
      ...enumType.map((it) => Enum.fromDescriptor(it, context)),
    ];
    return { package: name, types, outlines: messageType };
  }

  private readSource(text: string): ProtoFile {
    const { Type, Enum, parse } = this.protobuf;
    const { root, package: name = '' } = parse(text, { keepCase: true });
    const own = name ? root.define(name) : root;
    const outlinesIn = (parent: Protobuf.NamespaceBase): Outline[] =>
      parent.nestedArray
        .filter((it) => it instanceof Type)
        .map((type) => ({ name: this.restoreMaps(type).name, nestedType: outlinesIn(type) }));
    const types = own.nestedArray.filter((it) => it instanceof Type || it instanceof Enum);
    return { package: name, types, outlines: outlinesIn(own) };
  }

  /** Confluent's registry may print a map as the repeated entries that it is on the wire. */
  private restoreMaps(type: Protobuf.Type): Protobuf.Type {
    const { Type, MapField } = this.protobuf;
    for (const field of type.fieldsArray.filter((it) => it.repeated)) {
      const entry = type.get(field.type.split('.').at(-1) ?? '');
      if (!(entry instanceof Type) || !entry.getOption('map_entry')) continue;
      const { key, value } = entry.fields as Record<'key' | 'value', Protobuf.Field>;
      type.remove(field).add(new MapField(field.name, field.id, key.type, value.type));
    }
    return type;
  }
}
