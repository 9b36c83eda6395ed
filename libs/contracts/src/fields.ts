import { isoDate } from '@app/platform/topic';
import { z } from 'zod';

/** Postgres refuses NUL, and silently replaces half of a surrogate pair. */
const isStorable = (value: string): boolean => !value.includes('\0') && value.isWellFormed();
const NOT_STORABLE = 'Must not contain NUL or an unpaired surrogate';

export const label = z
  .string()
  .max(200)
  .regex(/\S/, 'Must not be blank')
  .refine(isStorable, NOT_STORABLE);

/** Trimmed and normalised, because a device and a planner must spell it alike to ever match. */
export const vehicleId = z
  .string()
  .trim()
  .normalize()
  .min(1, 'Must not be blank')
  .max(100)
  .refine(isStorable, NOT_STORABLE);

export const coordinates = {
  lat: z.number().min(-90).max(90),
  lon: z.number().min(-180).max(180),
};

/** A device with no fix reports 1970 or 1980. */
const isPlausible = (date: Date): boolean =>
  date.getUTCFullYear() >= 2000 && date.getUTCFullYear() <= 2099;
const NOT_PLAUSIBLE = 'Must lie in the years 2000 to 2099';

/** A time in a message, where it travels as text. */
export const messageTime = isoDate.refine(isPlausible, NOT_PLAUSIBLE);

/** A time in a GraphQL input, which the DateTime scalar has already parsed. */
export const inputTime = z.date().refine(isPlausible, NOT_PLAUSIBLE);
