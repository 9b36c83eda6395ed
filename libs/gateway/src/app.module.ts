import { AppBaseModule } from '@app/platform/app';
import { AuthModule } from '@app/platform/auth';
import { Module } from '@nestjs/common';
import { ConsoleModule } from './console/console.module.js';
import { GraphqlModule } from './graphql/graphql.module.js';
import { RestModule } from './rest/rest.module.js';

@Module({
  imports: [
    AppBaseModule.forRoot({ name: 'gateway' }),
    AuthModule,
    GraphqlModule,
    ConsoleModule,
    RestModule,
  ],
})
export class AppModule {}
