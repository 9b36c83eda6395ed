import { Global, Module } from '@nestjs/common';
import { AuthSettings } from './auth.settings.js';
import { Authenticator } from './authenticator.js';

/** An app that imports this refuses to start until its settings say how callers are checked. */
@Global()
@Module({ providers: [AuthSettings, Authenticator], exports: [AuthSettings, Authenticator] })
export class AuthModule {}
