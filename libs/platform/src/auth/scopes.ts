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
const callers = new WeakMap<IncomingMessage, Caller>();

/** The scopes that `@Scopes` asks for on a method and on its class, together. */
export function scopesOf(type: object, method: object): string[] {
  return [type, method].flatMap(
    (target) => (Reflect.getMetadata(SCOPES, target) as string[] | undefined) ?? [],
  );
}

@Injectable()
class ScopesGuard implements CanActivate {
  constructor(private readonly authenticator: Authenticator) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    // Jobs have no caller. Resolvers are checked by SubgraphModule, since Nest runs no guard for
    // field and reference resolvers.
    if (context.getType() !== 'http') return true;
    const request = context.switchToHttp().getRequest<IncomingMessage>();
    const caller = callers.get(request) ?? (await this.authenticator.authenticate(request.headers));
    callers.set(request, caller);
    requireScopes(caller, scopesOf(context.getClass(), context.getHandler()));
    return true;
  }
}

/** Requires a token with all of these scopes. For a resolver or a controller, or a method of one. */
export function Scopes(...scopes: string[]): ClassDecorator & MethodDecorator {
  return applyDecorators(SetMetadata(SCOPES, scopes), UseGuards(ScopesGuard));
}

/** The `Caller` of an HTTP route that has `@Scopes`. A resolver reads `context.caller`. */
export const CurrentCaller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  callers.get(context.switchToHttp().getRequest<IncomingMessage>()),
);
