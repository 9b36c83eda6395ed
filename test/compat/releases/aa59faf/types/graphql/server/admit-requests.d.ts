import type { IncomingMessage } from 'node:http';
import { type RequestHandler } from 'express';
import type { Authenticator } from '../../auth/authenticator.js';
import type { Caller } from '../../auth/caller.js';
export declare function admitRequests(authenticator: Authenticator, maxBytes: number): RequestHandler;
export declare function callerOf(request: IncomingMessage): Caller;
