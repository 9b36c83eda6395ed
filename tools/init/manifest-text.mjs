// Adds to a package.json as text, so that every other byte of it stays as its owner wrote it.

const TOKEN = /"(?:\\.|[^"\\])*"|[{}[\]:,]|[^\s"{}[\]:,]+/g;

/**
 * @param {Record<string, Record<string, string>>} additions The new entries, by section.
 * @returns {string}
 */
export function withEntries(original, additions) {
  let text = original;
  for (const [section, entries] of Object.entries(additions)) {
    for (const [key, value] of Object.entries(entries)) text = withEntry(text, section, key, value);
  }
  return text;
}

function withEntry(text, section, key, value) {
  const top = membersAt(text, text.indexOf('{'));
  const { space, colon } = top[0];
  const holder = top.findLast((it) => it.key === section);
  if (!holder) {
    const { end } = top.at(-1);
    return withEntry(
      splice(text, end, end, `,${space}"${section}"${colon}{}`),
      section,
      key,
      value,
    );
  }

  const entry = `${JSON.stringify(key)}${colon}${JSON.stringify(value)}`;
  const members = membersAt(text, holder.valueStart);
  if (members.length === 0) {
    const deeper = space + space.replace(/^[^]*\n/, '');
    return splice(text, holder.valueStart, holder.end, `{${deeper}${entry}${space}}`);
  }
  if (members.some((it) => it.key === key)) return text;
  // npm keeps dependencies sorted, and scripts in their owner's order.
  const next = section !== 'scripts' && members.find((it) => it.key.localeCompare(key, 'en') > 0);
  const last = members.at(-1);
  return next
    ? splice(text, next.start, next.start, `${entry},${last.space}`)
    : splice(text, last.end, last.end, `,${last.space}${entry}`);
}

/** The members of the object that opens at `open`, each with its place and the white space before it. */
function membersAt(text, open) {
  const members = [];
  let depth = 0;
  let previous = { token: '', end: open };
  for (const { 0: token, index } of text.slice(open).matchAll(TOKEN)) {
    const [start, member] = [open + index, members.at(-1)];
    if (depth === 1 && (token === ',' || token === '}')) {
      if (member) member.end = previous.end;
      if (token === '}') break;
    } else if (depth === 1 && previous.token === ':') {
      Object.assign(member, { valueStart: start, colon: text.slice(member.keyEnd, start) });
    } else if (depth === 1 && token !== ':') {
      const space = text.slice(previous.end, start);
      members.push({ key: JSON.parse(token), start, keyEnd: start + token.length, space });
    }
    depth += Number(token === '{' || token === '[') - Number(token === '}' || token === ']');
    previous = { token, end: start + token.length };
  }
  return members;
}

function splice(text, from, to, inserted) {
  return text.slice(0, from) + inserted + text.slice(to);
}
