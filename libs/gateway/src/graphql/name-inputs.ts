import { type ASTNode, type DocumentNode, type GraphQLError, Kind, visit } from 'graphql';
import { z } from 'zod';

/** Validation gives only the line of a wrong literal. This adds its name, as in `input.stops[1].lat`. */
export function nameInputs(document: DocumentNode, errors: readonly GraphQLError[]): void {
  visit(document, {
    enter(node, _key, parent, keys, ancestors) {
      for (const error of errors.filter(({ nodes }) => nodes?.[0] === node)) {
        const path = [...ancestors, parent].flatMap((holder, index, all) => {
          if (is(holder, Kind.ARGUMENT) || is(holder, Kind.OBJECT_FIELD)) return holder.name.value;
          return is(all[index - 1], Kind.LIST) ? (keys[index] ?? []) : [];
        });
        if (path.length === 0) continue;
        const field = z.core.toDotPath(path);
        error.message = `${field}: ${error.message}`;
        error.extensions.field = field;
      }
    },
  });
}

function is<K extends Kind>(
  node: object | undefined,
  kind: K,
): node is Extract<ASTNode, { kind: K }> {
  return node !== undefined && 'kind' in node && node.kind === kind;
}
