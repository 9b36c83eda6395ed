/** What to write instead, if `error` comes of a class that was read while its file was loading. */
export function importCycleHint(error: unknown): string | undefined {
  if (!(error instanceof ReferenceError)) return undefined;
  const name = /^Cannot access '([A-Z][\w$]*)' before initialization/.exec(error.message)?.[1];
  if (name === undefined) return undefined;
  return (
    `${name} is used before it is defined, as happens when two files import each other. ` +
    `In an entity, give the property the type Relation<${name}>, with ` +
    "import { type Relation } from 'typeorm'. For Nest's modules and providers, use forwardRef(), " +
    'and wrap the type of the parameter in the same way.'
  );
}

/** Decorator metadata keeps the import of a property's type, which only a class can satisfy. */
export function typeImportHint(error: unknown): string | undefined {
  if (!(error instanceof SyntaxError)) return undefined;
  // Node words it one way for an ES module, and another for a CommonJS package such as express.
  const name = /(?:does not provide an export named|^Named export) '([\w$]+)'/.exec(
    error.message,
  )?.[1];
  return name && `If ${name} is a type, import it as one: import { type ${name} }`;
}
