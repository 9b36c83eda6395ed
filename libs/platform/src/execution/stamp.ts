/** Sends a statement of the library's in the transaction that is about to commit. */
export type Send = (text: string, values: unknown[]) => Promise<object[]>;

/** A row that must commit with the first write of a request, however that is made. */
export interface Stamp {
  /** Writes to any other data source go without it. */
  readonly dataSource: object;
  /** False once it has committed. */
  readonly isDue: boolean;
  /** Adds the row to a transaction that has written, and then calls `commit`. */
  commitWith<T>(send: Send, commit: () => Promise<T>): Promise<T>;
}
