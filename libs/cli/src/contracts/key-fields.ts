/**
 * The fields that a key function reads, found by calling it with a stand-in that records them.
 * Its text would not do, as that changes with a parameter's name. `undefined` if it needs real values.
 */
export function keyFields(key: (message: never) => unknown): string[] | undefined {
  const read = new Set<string>();
  const standIn = (path: string[]): unknown =>
    new Proxy(() => undefined, {
      get: (_, name) => {
        if (typeof name === 'symbol') return name === Symbol.toPrimitive ? () => '' : undefined;
        read.delete(path.join('.'));
        read.add([...path, name].join('.'));
        return standIn([...path, name]);
      },
      // It was a method, such as `toLowerCase`, of the field before it.
      apply: () => {
        read.delete(path.join('.'));
        read.add(path.slice(0, -1).join('.'));
        return '';
      },
    });
  try {
    key(standIn([]) as never);
    return [...read];
  } catch {
    return undefined;
  }
}
