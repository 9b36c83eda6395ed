import { InvalidArgumentError } from 'commander';

/** Parses a command's numeric option. */
export const numberBetween = (min: number, max: number) => (text: string) => {
  const value = Number(text);
  if (text.trim() !== '' && value >= min && value <= max) return value;
  throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
};
