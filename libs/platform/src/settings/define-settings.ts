import { Inject } from '@nestjs/common';
import { z } from 'zod';
import { isDuration, toMillis, type Duration } from '../util/duration.js';
import { Environment } from './environment.js';

/** Stops a boot whose settings are wrong. `problems` has one line for each mistake. */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';

  constructor(readonly problems: string[]) {
    super(['Invalid settings:', ...problems.map((problem) => `  - ${problem}`)].join('\n'));
  }
}

export type SettingsClass<Values> = new (environment: Environment) => Readonly<Values>;

/** The base of all settings classes, by which they are found at boot. */
export abstract class Settings {}

/**
 * Makes the base class for a group of environment variables. Extend it, list the class among a
 * module's providers, and inject it. `check` returns the problems that involve several variables.
 *
 * @example
 * export class BillingSettings extends defineSettings({
 *   PAYMENT_SERVER: z.url(),
 *   PAYMENT_TIMEOUT: duration('10s'),
 * }) {}
 */
export function defineSettings<Shape extends z.ZodRawShape>(
  shape: Shape,
  check: (values: z.output<z.ZodObject<Shape>>) => string[] = () => [],
): SettingsClass<z.output<z.ZodObject<Shape>>> {
  const schema = z.object(shape);

  class DefinedSettings extends Settings {
    constructor(@Inject(Environment) { values }: Environment) {
      super();
      const result = schema.safeParse(values);
      // Values are left out of the messages, because some are secrets.
      const problems = result.success
        ? check(result.data)
        : result.error.issues.map(({ path, message }) => {
            const name = String(path[0]);
            return values[name] === undefined ? `${name} is not set` : `${name}: ${message}`;
          });
      if (problems.length > 0) throw new SettingsError(problems);
      Object.assign(this, result.data);
    }
  }
  return DefinedSettings as SettingsClass<z.output<z.ZodObject<Shape>>>;
}

/**
 * A setting such as `5s` or `250ms`, read as milliseconds.
 *
 * @example
 * defineSettings({ PAYMENT_TIMEOUT: duration('10s') })
 */
export function duration(fallback: Duration): z.ZodType<number, string | undefined>;
/** With no default, it is undefined while it is not set. */
export function duration(): z.ZodType<number | undefined, string | undefined>;
export function duration(fallback?: Duration): z.ZodType<number | undefined, string | undefined> {
  const millis = z
    .string()
    .trim()
    .refine(isDuration, 'expected a duration with its unit, such as 250ms, 5s, 10m, 2h or 7d')
    .transform(toMillis)
    .refine((value) => value > 0, 'expected a duration above zero');
  return fallback === undefined ? millis.optional() : millis.prefault(fallback);
}

/**
 * A setting that is a whole number above zero.
 *
 * @example
 * defineSettings({ MAX_ITEMS: count(100) })
 */
export function count(fallback: number): z.ZodType<number> {
  return z.coerce.number('expected a whole number above zero').int().positive().default(fallback);
}
