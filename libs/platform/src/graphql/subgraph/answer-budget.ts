import type { IncomingMessage, ServerResponse } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import {
  defaultFieldResolver,
  getNullableType,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  isIntrospectionType,
  isListType,
  isObjectType,
  Kind,
  OperationTypeNode,
  type SelectionSetNode,
} from 'graphql';
import { ApiError } from '../api-error.js';
import { MAX_COST_HEADER } from '../server/gateway-headers.js';

/** Some tens of milliseconds of work, after which jobs and leases get the event loop. */
const VALUES_PER_TURN = 10_000;
/** The gateway asks for keys and type names that the client did not. */
const HEADROOM = 2;

// A property and not a WeakMap, because Apollo gives resolvers a copy of the context.
const BUDGET = Symbol('budget');

/**
 * Counts the values of an answer as its lists arrive. The gateway can only guess the length of a
 * list that has no `first` or `last`, and a service that is busy answering renews no lease.
 */
class AnswerBudget {
  private total = 0;
  private inTurn = 0;
  private turn: Promise<void> | undefined;
  private refusal: ApiError | undefined;

  constructor(
    private readonly maxCost: number,
    private readonly response: ServerResponse | undefined,
  ) {}

  /** The list, once it is its turn to be completed. */
  admit(list: unknown, info: GraphQLResolveInfo): unknown {
    if (!Array.isArray(list)) return list;
    const width = info.fieldNodes.reduce((sum, it) => sum + widthOf(it.selectionSet, info), 1);
    const values = list.length * width;
    this.total += values;
    if ((this.inTurn += values) > VALUES_PER_TURN) {
      this.inTurn = values;
      this.turn = (this.turn ?? Promise.resolve()).then(() => setImmediate());
    }
    const proceed = (): unknown => {
      const refusal = this.refusalFor(info);
      if (refusal) throw refusal;
      return list;
    };
    // Items that fail while the list waits, or after it is refused, must not end the process.
    for (const item of list) if (item instanceof Promise) item.catch(() => undefined);
    return this.turn ? this.turn.then(proceed) : proceed();
  }

  reset(): void {
    this.total = this.inTurn = 0;
    this.turn = undefined;
  }

  private refusalFor({ operation }: GraphQLResolveInfo): ApiError | undefined {
    if (this.total > this.maxCost * HEADROOM) {
      const message = `The answer is over the cost limit of ${this.maxCost} values; ask for fewer items or fields`;
      const details = { limit: 'cost', max: this.maxCost };
      return (this.refusal ??= new ApiError('LIMIT_EXCEEDED', message, details));
    }
    // The mutations of an operation all run, whether or not anybody reads their answers.
    if (this.response?.destroyed && operation.operation === OperationTypeNode.QUERY) {
      return (this.refusal ??= new ApiError('CANCELLED', 'The client has left'));
    }
    return undefined;
  }
}

/** Gives the operation of `context` its budget. `request` is the HTTP request or the upgrade. */
export function withBudget<T extends object>(
  context: T,
  request: IncomingMessage & { res?: ServerResponse },
): T {
  const maxCost = Number(request.headers[MAX_COST_HEADER] ?? Infinity);
  return Object.assign(context, { [BUDGET]: new AnswerBudget(maxCost, request.res) });
}

/** Has every list of the schema pass through its operation's budget. */
export function meterLists(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    const isEvent = type === schema.getSubscriptionType();
    for (const field of Object.values(type.getFields())) {
      if (!isEvent && !isListType(getNullableType(field.type))) continue;
      const { resolve = defaultFieldResolver } = field;
      field.resolve = (parent, args, context: { [BUDGET]?: AnswerBudget }, info) => {
        const budget = context[BUDGET];
        if (isEvent) budget?.reset();
        const result = resolve(parent, args, context, info);
        if (!budget) return result;
        return result instanceof Promise
          ? result.then((list) => budget.admit(list, info))
          : budget.admit(result, info);
      };
    }
  }
  return schema;
}

/** The fields that are selected directly. What lies in their own lists is counted when those come. */
function widthOf(set: SelectionSetNode | undefined, info: GraphQLResolveInfo): number {
  let width = 0;
  for (const selection of set?.selections ?? []) {
    if (selection.kind === Kind.FIELD) width++;
    else {
      const fragment =
        selection.kind === Kind.FRAGMENT_SPREAD ? info.fragments[selection.name.value] : selection;
      width += widthOf(fragment?.selectionSet, info);
    }
  }
  return width;
}
