import type { IncomingHttpHeaders } from 'node:http';
import { AuthSettings } from './auth.settings.js';
import { type Caller } from './caller.js';
export declare class Authenticator {
    private readonly settings;
    private readonly logger;
    private readonly getKey;
    constructor(settings: AuthSettings);
    authenticate(headers: IncomingHttpHeaders): Promise<Caller>;
    checkSite(headers: IncomingHttpHeaders): void;
    private remoteKeys;
}
