import {
  type DocumentNode,
  type FragmentDefinitionNode,
  isExecutableDefinitionNode,
  Kind,
  type SelectionSetNode,
  visit,
} from 'graphql';
import { enforce } from './limits.js';

/** A place in the answer, and how often the document selects it. */
interface Place {
  repeats: number;
  children: Map<string, Place>;
}

export function fragmentsOf({ definitions }: DocumentNode): Map<string, FragmentDefinitionNode> {
  const fragments = definitions.filter((each) => each.kind === Kind.FRAGMENT_DEFINITION);
  return new Map(fragments.map((fragment) => [fragment.name.value, fragment]));
}

/**
 * Comes before validation, which compares every two selections of one field. Fragments are written
 * out as they are met, and the count of selections ends the walk however they multiply.
 */
export function checkSelections(document: DocumentNode): void {
  const fragments = fragmentsOf(document);
  const entered = new Set<SelectionSetNode>();
  const walked = new Set<SelectionSetNode>();
  let selections = 0;
  let aliases = 0;

  function walk(set: SelectionSetNode | undefined, place: Place, depth: number): void {
    // Unknown fragments and cycles are left for validation to report.
    if (!set || entered.has(set)) return;
    entered.add(set);
    walked.add(set);
    for (const selection of set.selections) {
      enforce('selections', ++selections);
      if (selection.kind === Kind.FIELD) {
        const child = childOf(place, (selection.alias ?? selection.name).value);
        enforce('depth', depth);
        enforce('repeats', ++child.repeats);
        if (selection.alias) enforce('aliases', ++aliases);
        walk(selection.selectionSet, child, depth + 1);
      } else {
        const fragment =
          selection.kind === Kind.FRAGMENT_SPREAD ? fragments.get(selection.name.value) : selection;
        walk(fragment?.selectionSet, place, depth);
      }
    }
    entered.delete(set);
  }

  // Operations come first, so that only the fragments which none of them uses count on their own.
  const definitions = document.definitions.filter(isExecutableDefinitionNode);
  const operations = definitions.filter(({ kind }) => kind === Kind.OPERATION_DEFINITION);
  for (const { selectionSet } of [...operations, ...definitions]) {
    if (!walked.has(selectionSet)) walk(selectionSet, { repeats: 0, children: new Map() }, 1);
  }
  visit(document, {
    ListValue({ values }, _key, parent) {
      const name = parent && 'name' in parent ? parent.name?.value : undefined;
      enforce('list', values.length, name && `"${name}"`);
    },
  });
}

function childOf({ children }: Place, name: string): Place {
  const child = children.get(name) ?? { repeats: 0, children: new Map() };
  children.set(name, child);
  return child;
}
