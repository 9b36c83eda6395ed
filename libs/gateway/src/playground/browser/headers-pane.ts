export interface HeadersPane {
  /** The value of `Authorization`, even while the rest is half typed. */
  tokenOf(text: string): string | null;
  /** The text with this token, or with none. Undefined if it cannot be read. */
  withToken(text: string, token: string | null): string | undefined;
}

/** Reads and writes the Headers pane, whose JSON may have comments and a comma at the end. */
export function headersPane(): HeadersPane {
  const asJson = (text: string): string =>
    text
      .replaceAll(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g, '$1')
      .replaceAll(/("(?:[^"\\]|\\.)*")|,(?=\s*})/g, '$1');

  return {
    tokenOf: (text) => /"authorization"\s*:\s*"([^"\n]+)"/i.exec(asJson(text))?.[1] ?? null,
    withToken(text, token) {
      if (!token && !/authorization|bearer/i.test(text)) return text;
      try {
        const headers = Object.entries(JSON.parse(asJson(text).trim() || '{}') as object);
        const others = headers.filter(([name]) => name.toLowerCase() !== 'authorization');
        const all = token ? [['Authorization', token], ...others] : others;
        return all.length > 0 ? JSON.stringify(Object.fromEntries(all), null, 2) : '';
      } catch {
        return undefined;
      }
    },
  };
}
