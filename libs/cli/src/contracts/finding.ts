/** A difference between two releases that a person must know of. */
export interface Finding {
  text: string;
  /** Otherwise it is safe, on the condition that the text gives. */
  breaking: boolean;
}

export function breaking(text: string): Finding {
  return { text, breaking: true };
}

export function caution(text: string): Finding {
  return { text, breaking: false };
}
