import { Kind, Lexer, parse, print, separateOperations, Source, TokenKind } from 'graphql';

export interface Example {
  title: string;
  query: string;
}

/** The operations of an examples file, each with the comments above it and the fragments it uses. */
export function splitExamples(text: string): Example[] {
  // GraphQL has no empty document, but a file may well hold only comments.
  if (new Lexer(new Source(text)).advance().kind === TokenKind.EOF) return [];
  const document = parse(text);
  const separated = separateOperations(document);
  return document.definitions.flatMap((definition, index) => {
    if (definition.kind !== Kind.OPERATION_DEFINITION) return [];
    const source = text
      .slice(document.definitions[index - 1]?.loc?.end, definition.loc?.end)
      .trim();
    const fragments = (separated[definition.name?.value ?? '']?.definitions ?? [])
      .filter(({ kind }) => kind === Kind.FRAGMENT_DEFINITION)
      .map((fragment) => print(fragment));
    return {
      title: definition.name?.value ?? '<untitled>',
      query: `${[source, ...fragments].join('\n\n')}\n`,
    };
  });
}
