import type { HttpException } from '@nestjs/common';

/** The input field that a validation pipe's exception is about, such as `input.stops[1].lat`. */
export const refusedFields = new WeakMap<object, string>();

/** Nest's validation pipes keep their messages in the exception's response, as a list or by field. */
export function describeRefusal(exception: HttpException): { message?: string; field?: string } {
  const { message } = exception.getResponse() as { message?: unknown };
  const messages = message instanceof Object ? Object.values(message).flat() : [];
  const texts = messages.filter((it) => typeof it === 'string');
  const field = refusedFields.get(exception);
  return { ...(texts.length > 0 && { message: texts.join('; ') }), ...(field && { field }) };
}
