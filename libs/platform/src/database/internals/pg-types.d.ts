declare module 'pg-types/lib/textParsers.js' {
  const parsers: {
    init(register: (oid: number, parse: (text: string) => unknown) => void): void;
  };
  export default parsers;
}

declare module 'pg/lib/utils.js' {
  const utils: { prepareValue(value: unknown): unknown };
  export default utils;
}
