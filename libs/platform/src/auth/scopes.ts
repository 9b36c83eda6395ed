import {
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  SetMetadata,
  type Type,
  UseGuards,
} from '@nestjs/common';
import { Authenticator } from './authenticator.js';
import { requireScopes } from './caller.js';
import { knownCaller, verifyCaller } from './callers.js';

const SCOPES = Symbol('scopes');
const PUBLIC = Symbol('public');

/** Each class that uses `@Scopes`, with the members that have it. The boot checks their places. */
export const scopedMembers = new Map<Type, (string | symbol)[]>();

/** The scopes that `@Scopes` asks for on a method and on its class, together. */
export function scopesOf(type: object, method: object): string[] {
  return [type, method].flatMap(
    (target) => (Reflect.getMetadata(SCOPES, target) as string[] | undefined) ?? [],
  );
}

/** Whether a method has `@Scopes`, or a class has it or inherits it. */
export function hasScopes(target: object): boolean {
  return Reflect.hasMetadata(SCOPES, target);
}

/**
 * Whether `@Public()` opens a class, or a method of it. A method's decorator counts before its
 * class's. A class does not inherit it, or extending an open controller would open the new one.
 */
export function isPublic(type: object, method: object = type): boolean {
  const decisive = hasScopes(method) || Reflect.hasOwnMetadata(PUBLIC, method) ? method : type;
  return Reflect.hasOwnMetadata(PUBLIC, decisive) && !hasScopes(decisive);
}

/** Lets a call through if its route or resolver is public, or its token is valid and has the scopes. */
@Injectable()
export class ScopesGuard implements CanActivate {
  constructor(private readonly authenticator: Authenticator) {}

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    // A job has no caller. For any other kind of call, the boot has refused `@Scopes`.
    if (!['http', 'graphql'].includes(context.getType())) return true;
    const [type, method] = [context.getClass(), context.getHandler()];
    if (isPublic(type, method)) return true;
    return verifyCaller(context, this.authenticator).then((caller) => {
      requireScopes(caller, scopesOf(type, method));
      return true;
    });
  }
}

/**
 * Requires a token with all of these scopes. For a resolver or a controller, or a field or a route
 * of one. Anywhere else it stops the boot.
 *
 * @example
 * Scopes('payments:write')
 */
export function Scopes(...scopes: string[]): ClassDecorator & MethodDecorator {
  return (target: object, key?: string | symbol, descriptor?: PropertyDescriptor): void => {
    const type = (typeof target === 'function' ? target : target.constructor) as Type;
    scopedMembers.set(type, [...(scopedMembers.get(type) ?? []), ...(key ? [key] : [])]);
    const holder: unknown = key ? descriptor?.value : target;
    if (typeof holder !== 'function') return;
    const earlier = (Reflect.getOwnMetadata(SCOPES, holder) as string[] | undefined) ?? [];
    Reflect.defineMetadata(SCOPES, [...scopes, ...earlier], holder);
    UseGuards(ScopesGuard)(holder);
  };
}

/** Opens a controller, or one of its routes, to callers with no token, as a webhook needs. */
export function Public(): ClassDecorator & MethodDecorator {
  return SetMetadata(PUBLIC, true);
}

/**
 * The `Caller` of a resolver, or of an HTTP route that needs a token.
 *
 * @example
 * myOrders(@CurrentCaller() caller: Caller) { return this.orders.of(caller.subject); }
 */
export const CurrentCaller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  knownCaller(context),
);
