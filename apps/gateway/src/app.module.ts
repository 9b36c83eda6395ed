import { AppBaseModule } from '@app/platform/app';
import { AuthModule } from '@app/platform/auth';
import { Module } from '@nestjs/common';
import { GraphqlModule } from './graphql/graphql.module.js';

@Module({ imports: [AppBaseModule.forRoot({ name: 'gateway' }), AuthModule, GraphqlModule] })
export class AppModule {}
