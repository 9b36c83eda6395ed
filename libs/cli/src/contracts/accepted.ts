// A break that is meant is named in a commit's message. Unlike a list in a file, that needs no
// tidying up: it counts only against the revisions before its commit.
const TRAILER = 'Breaks-Contract';

export function acceptingLine(names: string[]): string {
  return `${TRAILER}: ${[...new Set(names)].join(', ')}`;
}

export function acceptedNames(messages: string): string[] {
  const lines = messages.matchAll(new RegExp(`^[ \\t]*${TRAILER}:(.*)$`, 'gim'));
  return [...lines].flatMap(([, names = '']) => names.match(/[\w.-]+(:[\w.-]+)*/g) ?? []);
}
