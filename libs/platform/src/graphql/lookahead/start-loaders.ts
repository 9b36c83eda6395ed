import { collectSubFields } from '@graphql-tools/utils';
import {
  type FieldNode,
  getArgumentValues,
  getNamedType,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLResolveInfo,
  isObjectType,
} from 'graphql';
import type { Loader, LoaderKey } from '../loaders/loader.js';
import type { RequestContext } from '../request-context.js';
import type { LookaheadPlan } from './lookahead.js';

type Step = { parent: GraphQLObjectType; field: GraphQLField<unknown, unknown> };
type Load = { loader: Loader<unknown>; args: object };
type Starter = (context: RequestContext, key: unknown, info: GraphQLResolveInfo) => void;

/** Checks a plan's paths below `type`, and returns the function that starts the selected loaders. */
export function compileLookahead(
  plan: LookaheadPlan,
  type: GraphQLNamedType,
  owner: string,
): Starter {
  const paths = Object.entries(plan.loaders).map(([path, loader]) => ({
    loader,
    steps: stepsOf(path, type, owner),
  }));
  // Every item of a list shares its field nodes, so a selection is read once per execution.
  const selections = new WeakMap<readonly FieldNode[], Load[]>();

  return (context, key, info) => {
    if (typeof key !== 'string' && typeof key !== 'number') return;
    const loads =
      selections.get(info.fieldNodes) ??
      paths.flatMap(({ loader, steps }) =>
        selectedArguments(steps, info.fieldNodes, info).map((args) => ({ loader, args })),
      );
    selections.set(info.fieldNodes, loads);
    for (const load of loads) start(load, context, key);
  };
}

function start({ loader, args }: Load, context: RequestContext, key: LoaderKey): void {
  // The field's own resolver gets the same outcome from the loader, and reports it in its place.
  loader.load(context, key, args).catch(() => undefined);
}

/** The arguments of the path's last field, once for each alias under which it will be resolved. */
function selectedArguments(
  [step, ...rest]: Step[],
  nodes: readonly FieldNode[],
  info: GraphQLResolveInfo,
): object[] {
  if (!step) return [];
  // The executor's own way to read a selection: fragments, aliases, @skip and @include.
  const { fields } = collectSubFields(
    info.schema,
    info.fragments,
    { coerced: info.variableValues, sources: {} },
    step.parent,
    [...nodes],
  );
  return [...fields.values()].flatMap((aliased) => {
    const [node] = aliased;
    if (node?.name.value !== step.field.name) return [];
    if (rest.length > 0) return selectedArguments(rest, aliased, info);
    return [getArgumentValues(step.field, node, info.variableValues)];
  });
}

function stepsOf(path: string, root: GraphQLNamedType, owner: string): Step[] {
  let type = root;
  return path.split('.').map((name) => {
    const parent = type;
    const field = isObjectType(parent) ? parent.getFields()[name] : undefined;
    if (!field || !isObjectType(parent)) {
      throw new Error(
        `@Lookahead on ${owner} names "${path}", but ${parent.name} has no field "${name}"`,
      );
    }
    type = getNamedType(field.type);
    return { parent, field };
  });
}
