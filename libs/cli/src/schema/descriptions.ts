import { type ASTNode, type DocumentNode, parse, print, visit } from 'graphql';

/** Nest cannot describe these, so the gateway does. */
const ROOT_TYPE = /^(Query|Mutation|Subscription)$/;
/** What `Connection` and `PageArgs` describe. A new release of the library may reword it. */
const PAGING = /^PageInfo\b|\.(nodes|pageInfo)$|\((first|after):\)$/;

/** The types, fields, arguments and enum values that none of these schemas describes. */
export function undescribed(schemas: string[]): string[] {
  const isDescribed = new Map<string, boolean>();
  for (const schema of schemas) {
    visitDefinitions(schema, (name, node) => {
      if (!isDescribed.get(name)) isDescribed.set(name, Boolean(node.description?.value.trim()));
    });
  }
  return [...isDescribed].flatMap(([name, has]) => (has || ROOT_TYPE.test(name) ? [] : name));
}

/** Whether two schemas are the same, apart from how the library describes paging. */
export function differOnlyInPaging(a = '', b = ''): boolean {
  const withoutPaging = (schema: string): string =>
    print(
      visitDefinitions(schema, (name, node) =>
        PAGING.test(name) ? { ...node, description: undefined } : undefined,
      ),
    );
  try {
    return withoutPaging(a) === withoutPaging(b);
  } catch {
    // A file that is missing, or holds the marks of a merge, is simply out of date.
    return false;
  }
}

type Definition = Extract<ASTNode, { description?: unknown }>;

/** Names each definition by its coordinate, such as `Query.transports(first:)`. */
function visitDefinitions(
  schema: string,
  visitor: (name: string, node: Definition) => object | void,
): DocumentNode {
  return visit(parse(schema), {
    leave(node, _key, _parent, _path, ancestors) {
      if (!/(Type|Field|Value)Definition$/.test(node.kind) || !('name' in node)) return undefined;
      const [type, field, argument] = [...ancestors, node].flatMap((it) =>
        'name' in it && it.name ? it.name.value : [],
      );
      const name = `${type}${field ? `.${field}` : ''}${argument ? `(${argument}:)` : ''}`;
      return visitor(name, node as Definition);
    },
  });
}
