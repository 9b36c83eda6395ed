import {
  type CanActivate,
  Inject,
  Injectable,
  Optional,
  SetMetadata,
  type Type,
  UseGuards,
} from '@nestjs/common';
import { IDEMPOTENT } from '../app/idempotency-key.js';
import { Attempts } from './attempts.js';

/** Each class that uses `@Idempotent()`, with the members that have it. The boot checks their places. */
export const idempotentMembers = new Map<Type, (string | symbol)[]>();

/** Nest makes a method's guards at boot, so this stops an app in which the decorator would do nothing. */
@Injectable()
class NeedsService implements CanActivate {
  constructor(@Optional() @Inject(Attempts) attempts?: Attempts) {
    if (!attempts)
      throw new Error('@Idempotent() stores its keys through ServiceModule. Import it.');
  }

  canActivate(): boolean {
    return true;
  }
}

/**
 * Makes a route or a mutation act once for each `Idempotency-Key` header of a caller. The key commits
 * with the request's first write, and a repeat gets the first answer. With no key, it runs as usual.
 *
 * A row lock counts as a write, and `nextval` may. Until the key has committed, SQL that commits in
 * its middle fails, as a procedure or `BEGIN; ...; COMMIT` may.
 *
 * @example
 * Post() Idempotent() place(@Body() order: NewOrder) { return this.orders.place(order); }
 */
export function Idempotent(): MethodDecorator {
  return (target, key: string | symbol | undefined, descriptor?: PropertyDescriptor) => {
    if (!key || typeof descriptor?.value !== 'function') {
      throw new TypeError('@Idempotent() goes on the method of a route or of a mutation');
    }
    const type = target.constructor as Type;
    idempotentMembers.set(type, [...(idempotentMembers.get(type) ?? []), key]);
    SetMetadata(IDEMPOTENT, true)(target, key, descriptor);
    UseGuards(NeedsService)(target, key, descriptor);
  };
}
