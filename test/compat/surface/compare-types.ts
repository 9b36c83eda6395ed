// Whether today's types can stand in for a release's. The compiler judges assignability, but member
// by member: asked about whole types, it would fail a class over a private member, and would pass
// a method's narrower parameter and the loss of an optional field.
import ts from 'typescript';
import { exportsOf } from './typescript.js';

/** Whether a program gets a value from the library, or gives one to it. */
type Flow = 'gets' | 'gives';

/** Programs write these, so they may widen wherever they appear. */
const WRITTEN = new Set(['Policy', 'Duration', 'Selection', 'JobFilter', 'ReconsumeRequest']);
/** Programs only hand back what the library made, as with its classes, so these may gain members. */
const MADE = new Set(['Topic', 'JobDefinition', 'Loader']);
/** Nest injects the other classes, so their constructors are the library's own affair. */
const CONSTRUCTED = /Error$|^(RetryLater|Environment|AppIdentity|AuthSettings|RequestContext)$/;
const NEST_HOOKS = /^(configure|(on|before)(Module|Application)[A-Z]\w+)$/;

const { TypeFlags, SymbolFlags } = ts;
const isOptional = (symbol: ts.Symbol) => (symbol.flags & SymbolFlags.Optional) !== 0;
const nameOf = (type: ts.Type) => (type.aliasSymbol ?? type.getSymbol())?.name ?? '';
const membersOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]);

function isPublic({ name, valueDeclaration }: ts.Symbol) {
  const flags = valueDeclaration ? ts.getCombinedModifierFlags(valueDeclaration) : 0;
  const hidden = flags & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return !hidden && !/^(#|__|prototype$)/.test(name) && !NEST_HOOKS.test(name);
}

/** Names each export of `released` that is missing from `today`, or narrower there. */
export function typeBreaks(
  program: ts.Program,
  released: Map<string, string>,
  today: Map<string, string>,
) {
  const checker = program.getTypeChecker();
  const open: [ts.Type, ts.Type, Flow][] = [];
  const typeOf = (symbol: ts.Symbol) => checker.getTypeOfSymbol(symbol);
  const isOurs = (symbol?: ts.Symbol) =>
    symbol?.declarations?.some((it) => !it.getSourceFile().fileName.includes('/node_modules/'));

  function compare(old: ts.Type, now: ts.Type, flow: Flow, path: string): string[] {
    if (WRITTEN.has(nameOf(old))) flow = 'gives';
    if (MADE.has(nameOf(old)) || (isOurs(old.symbol) && old.symbol.flags & SymbolFlags.Class)) {
      flow = 'gets';
    }
    if (old === now || open.some(([a, b, c]) => a === old && b === now && c === flow)) return [];
    open.push([old, now, flow]);
    const problems = compareParts(old, now, flow, path);
    open.pop();
    return problems;
  }

  function compareParts(old: ts.Type, now: ts.Type, flow: Flow, path: string): string[] {
    const changed = () => [
      `${path} was ${checker.typeToString(old)}, and is ${checker.typeToString(now)}`,
    ];
    // The two sides' type parameters are unrelated, so only their bounds can be compared.
    if (old.flags & now.flags & TypeFlags.InstantiableNonPrimitive) {
      const [a, b] = [old, now].map(
        (it) => checker.getBaseConstraintOfType(it) ?? checker.getUnknownType(),
      );
      return old.isTypeParameter() ? compare(a!, b!, 'gives', path) : [];
    }
    if (old.aliasSymbol && old.aliasSymbol === now.aliasSymbol) {
      return compareLists(old.aliasTypeArguments, now.aliasTypeArguments, flow, path);
    }
    if (old.isUnion() || now.isUnion()) {
      const [before, after] = [old, now].map((it) => checker.getNonNullableType(it));
      const [olds, nows] = [membersOf(old), membersOf(now)];
      const fits = (a: ts.Type, b: ts.Type) => compare(a, b, flow, path).length === 0;
      // A list of words, such as states, may grow but not shrink, whichever way it flows.
      const words = olds.filter((it) => it.isStringLiteral());
      const kept = (flow === 'gives' ? olds : words).every((a) => nows.some((b) => fits(a, b)));
      const known = (b: ts.Type) =>
        (words.length > 1 && b.isStringLiteral()) || olds.some((a) => fits(a, b));
      if (kept && (flow === 'gives' || nows.every(known))) return [];
      const inner =
        before!.isUnion() || after!.isUnion() ? [] : compare(before!, after!, flow, path);
      return inner.length > 0 ? inner : changed();
    }
    const structured = TypeFlags.Object | TypeFlags.Intersection;
    if (old.flags & structured && now.flags & structured) {
      const [a, b] = [old as ts.TypeReference, now as ts.TypeReference];
      if (a.target && a.target === b.target && a.typeArguments) {
        return compareLists(checker.getTypeArguments(a), checker.getTypeArguments(b), flow, path);
      }
      const isMapped = a.objectFlags & ts.ObjectFlags.Mapped;
      if (isOurs(old.symbol) || old.isIntersection() || isMapped) {
        return [...compareMembers(old, now, flow, path), ...compareCalls(old, now, flow, path)];
      }
    }
    const [from, to] = flow === 'gives' ? [old, now] : [now, old];
    const unread = flow === 'gets' && old.flags & TypeFlags.Void;
    return unread || checker.isTypeAssignableTo(from, to) ? [] : changed();
  }

  function compareLists(
    olds: readonly ts.Type[] = [],
    nows: readonly ts.Type[] = [],
    flow: Flow,
    path: string,
  ) {
    return olds.flatMap((old, index) => (nows[index] ? compare(old, nows[index], flow, path) : []));
  }

  function compareMembers(old: ts.Type, now: ts.Type, flow: Flow, path: string) {
    const [olds, nows] = [old, now].map(
      (type) =>
        new Map(
          type
            .getProperties()
            .filter(isPublic)
            .map((it) => [it.name, it]),
        ),
    );
    const problems = [...olds!].flatMap(([name, member]) => {
      const successor = nows!.get(name);
      if (!successor) return [`${path}.${name} is gone`];
      return compare(typeOf(member), typeOf(successor), flow, `${path}.${name}`);
    });
    const demanded = [...nows!.values()].filter((it) => !isOptional(it) && !olds!.has(it.name));
    if (flow === 'gives') problems.push(...demanded.map((it) => `${path}.${it.name} is required`));
    const [a, b] = [old.getStringIndexType(), now.getStringIndexType()];
    return a && b ? [...problems, ...compare(a, b, flow, `${path}[]`)] : problems;
  }

  function compareCalls(old: ts.Type, now: ts.Type, flow: Flow, path: string) {
    const injected = old.symbol?.flags & SymbolFlags.Class && !CONSTRUCTED.test(nameOf(old));
    const { Call, Construct } = ts.SignatureKind;
    return (injected ? [Call] : [Call, Construct]).flatMap((kind) =>
      checker.getSignaturesOfType(old, kind).flatMap((signature) => {
        const overloads = checker.getSignaturesOfType(now, kind);
        const outcomes = overloads.map((it) => compareSignatures(signature, it, flow, path));
        return (
          outcomes.find((it) => it.length === 0) ?? outcomes[0] ?? [`${path} cannot be called`]
        );
      }),
    );
  }

  /** The type of a parameter with a default lacks `undefined`, which a caller may pass. */
  function argumentOf(parameter: ts.Symbol) {
    const { initializer } = parameter.valueDeclaration as ts.ParameterDeclaration;
    const type = typeOf(parameter);
    return initializer ? checker.getNullableType(type, TypeFlags.Undefined) : type;
  }

  function compareSignatures(old: ts.Signature, now: ts.Signature, flow: Flow, path: string) {
    const needed = ({ parameters }: ts.Signature) =>
      parameters
        .map((it) => it.valueDeclaration as ts.ParameterDeclaration)
        .filter((it) => !it.dotDotDotToken && !checker.isOptionalParameter(it)).length;
    const problems = old.parameters.flatMap((parameter, index) => {
      const [successor, name] = [now.parameters[index], `${path}(${parameter.name})`];
      if (!successor) return [`${name} is gone`];
      const back = flow === 'gets' ? 'gives' : 'gets';
      return compare(argumentOf(parameter), argumentOf(successor), back, name);
    });
    if (flow === 'gets' && needed(now) > needed(old)) problems.push(`${path} needs more arguments`);
    return [...problems, ...compare(old.getReturnType(), now.getReturnType(), flow, `${path}()`)];
  }

  const sides = [
    [SymbolFlags.Value, typeOf],
    [SymbolFlags.Type, (symbol: ts.Symbol) => checker.getDeclaredTypeOfSymbol(symbol)],
  ] as const;
  const breaks = [...released].flatMap(([entry, file]) => {
    const successors = today.has(entry) ? exportsOf(program, today.get(entry)!) : undefined;
    return [...exportsOf(program, file)].flatMap(([name, symbol]) => {
      const [successor, path] = [successors?.get(name), `${entry}: ${name}`];
      return sides.flatMap(([meaning, read]) => {
        if (!(symbol.flags & meaning)) return [];
        if (!successor || !(successor.flags & meaning)) return [`${path} is gone`];
        return compare(read(symbol), read(successor), 'gets', path);
      });
    });
  });
  return [...new Set(breaks)];
}
