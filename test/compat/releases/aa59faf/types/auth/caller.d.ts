import type { JWTPayload } from 'jose';
export interface Caller {
    readonly subject: string;
    readonly claims: JWTPayload;
    hasScope(scope: string): boolean;
}
export declare const OPEN_CALLER: Caller;
export declare function callerFromClaims(claims: JWTPayload): Caller;
export declare function requireScopes(caller: Caller, scopes: readonly string[]): void;
