import { nodesOf, type Node } from './syntax.js';
import { readText } from './text.js';

export interface Option {
  /** Of the whole property. */
  range: Node['range'];
  /** Its value as it is written. */
  code: string;
  /** Known if it is text, or a constant of the same file that is. */
  value?: string;
}

/** Where a service gives its name to `ServiceModule`. */
export interface Declaration {
  path: string;
  text: string;
  name: Option;
  id?: Option;
}

export function findDeclarations(paths: string[]): Declaration[] {
  return paths.flatMap((path) => {
    const text = readText(path);
    const nodes = nodesOf(path, text);
    const codeOf = (node?: Node): string => (node ? text.slice(...node.range) : '');
    const textOf = (node?: Node): string | undefined =>
      /^(['"`])([\w-]+)\1(?: as const)?$/.exec(codeOf(node))?.[2];
    const option = (object: Node, name: string): Option | undefined => {
      const property = object.properties?.find(({ key }) => (key?.name ?? key?.value) === name);
      if (!property) return undefined;
      const given = property.value as Node;
      const code = codeOf(given);
      const constant = nodes.find(({ id, init }) => init && id?.name === code)?.init;
      return { range: property.range, code, value: textOf(constant ?? given) };
    };
    return nodes
      .filter(({ callee }) => /^ServiceModule\s*\.forRoot(Async)?$/.test(codeOf(callee)))
      .flatMap(({ range: [start, end] }) => {
        // The outermost, which in `forRootAsync` is what the factory gives.
        const options = nodes.find(
          (it) =>
            it.type === 'ObjectExpression' &&
            it.range[0] > start &&
            it.range[1] < end &&
            option(it, 'name'),
        );
        const name = options && option(options, 'name');
        return name ? { path, text, name, id: option(options, 'id') } : [];
      });
  });
}
