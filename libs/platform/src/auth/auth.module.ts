import { Global, Module } from '@nestjs/common';
import { AuthSettings } from './auth.settings.js';
import { Authenticator } from './authenticator.js';

/** With this, `startApp` and `startService` refuse to start until the settings say how to check callers. */
@Global()
@Module({ providers: [AuthSettings, Authenticator], exports: [AuthSettings, Authenticator] })
export class AuthModule {}
