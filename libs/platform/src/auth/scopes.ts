import type { IncomingMessage } from 'node:http';
import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  SetMetadata,
  UseGuards,
} from '@nestjs/common';
import { Authenticator } from './authenticator.js';
import { type Caller, requireScopes } from './caller.js';

const SCOPES = Symbol('scopes');
const PUBLIC = Symbol('public');
const callers = new WeakMap<IncomingMessage, Caller>();

/** The scopes that `@Scopes` asks for on a method and on its class, together. */
export function scopesOf(type: object, method: object): string[] {
  return [type, method].flatMap(
    (target) => (Reflect.getMetadata(SCOPES, target) as string[] | undefined) ?? [],
  );
}

/** Whether `@Public()` opens a method. A method's decorator counts before its class's. */
export function isPublic(type: object, method: object): boolean {
  const decisive = declaresAccess(method) ? method : type;
  return Reflect.hasMetadata(PUBLIC, decisive) && !Reflect.hasMetadata(SCOPES, decisive);
}

/** Whether a class or a method has `@Scopes` or `@Public`. */
export function declaresAccess(target: object): boolean {
  return Reflect.hasMetadata(SCOPES, target) || Reflect.hasMetadata(PUBLIC, target);
}

/** Lets a request through if its route is public, or its token is valid and has the scopes. */
@Injectable()
export class ScopesGuard implements CanActivate {
  constructor(private readonly authenticator: Authenticator) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    // Jobs have no caller. Resolvers are checked by SubgraphModule, since Nest runs no guard for
    // field and reference resolvers.
    if (context.getType() !== 'http') return true;
    const [type, method] = [context.getClass(), context.getHandler()];
    if (isPublic(type, method)) return true;
    const request = context.switchToHttp().getRequest<IncomingMessage>();
    const caller = callers.get(request) ?? (await this.authenticator.authenticate(request.headers));
    callers.set(request, caller);
    requireScopes(caller, scopesOf(type, method));
    return true;
  }
}

/**
 * Requires a token with all of these scopes. For a resolver or a controller, or a method of one.
 *
 * @example
 * Scopes('payments:write')
 */
export function Scopes(...scopes: string[]): ClassDecorator & MethodDecorator {
  return applyDecorators(SetMetadata(SCOPES, scopes), UseGuards(ScopesGuard));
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
  context.getType<string>() === 'graphql'
    ? context.getArgByIndex<{ caller?: Caller } | undefined>(2)?.caller
    : callers.get(context.switchToHttp().getRequest<IncomingMessage>()),
);
