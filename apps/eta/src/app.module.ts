import { Progress } from '@app/contracts';
import { SubgraphModule } from '@app/platform/graphql';
import { ServiceModule } from '@app/platform/service';
import { Module } from '@nestjs/common';
import { entities } from './entities.js';
import { EtaHandlers } from './eta.handlers.js';
import { EtaResolver } from './eta.resolver.js';
import { EtaSettings } from './eta.settings.js';
import { migrations } from './migrations/index.js';
import { RoutingService } from './routing.service.js';
import { TripsService } from './trips.service.js';

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'eta',
      entities,
      migrations,
      publishes: [Progress],
    }),
    SubgraphModule.forRoot(),
  ],
  controllers: [EtaHandlers],
  providers: [EtaSettings, TripsService, RoutingService, EtaResolver],
})
export class AppModule {}
