// An app with no database that checks tokens, and tokens for it.
import { AppBaseModule } from '@app/platform/app';
import { AuthModule } from '@app/platform/auth';
import { Module } from '@nestjs/common';
import express from 'express';
import { SignJWT } from 'jose';
import { start } from '../graphql/fixtures/apps.js';

const AUTH_SECRET = 'a secret of at least thirty-two characters';
export const JWT = { AUTH_MODE: 'jwt', AUTH_SECRET, AUTH_ISSUER: 'i', AUTH_AUDIENCE: 'a' };

export async function bearer(scope = '', claims = {}) {
  const token = await new SignJWT({ iss: 'i', aud: 'a', sub: 'ann', scope, ...claims })
    .setExpirationTime('10m')
    .setProtectedHeader({ alg: 'HS256' })
    .sign(Buffer.from(AUTH_SECRET));
  return { authorization: `Bearer ${token}` };
}

export function startWith({ imports = [AuthModule], closedByDefault, ...parts }: any) {
  @Module({
    imports: [AppBaseModule.forRoot({ name: 'edge', closedByDefault }), ...imports],
    ...parts,
  })
  class AppModule {}
  return start(AppModule, JWT, (app) => app.use(express.json()));
}
