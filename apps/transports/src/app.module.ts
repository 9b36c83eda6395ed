import { Overdue, Transports } from '@app/contracts';
import { SubgraphModule } from '@app/platform/graphql';
import { ServiceModule } from '@app/platform/service';
import { Module } from '@nestjs/common';
import { entities } from './entities.js';
import { migrations } from './migrations/index.js';
import { StopsResolver } from './stops.resolver.js';
import { TransportsHandlers } from './transports.handlers.js';
import { TransportsResolver } from './transports.resolver.js';
import { TransportsService } from './transports.service.js';
import { TransportsSettings } from './transports.settings.js';

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'transports',
      entities,
      migrations,
      publishes: [Transports, Overdue],
    }),
    SubgraphModule.forRoot(),
  ],
  controllers: [TransportsHandlers],
  providers: [TransportsSettings, TransportsService, TransportsResolver, StopsResolver],
})
export class AppModule {}
