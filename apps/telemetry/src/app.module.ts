import { Gps, NoShows, Positions } from '@app/contracts';
import { SubgraphModule } from '@app/platform/graphql';
import { ServiceModule } from '@app/platform/service';
import { Module } from '@nestjs/common';
import { entities } from './entities.js';
import { migrations } from './migrations/index.js';
import { PositionsWebhook } from './positions.webhook.js';
import { TelemetryHandlers } from './telemetry.handlers.js';
import { TelemetryResolver } from './telemetry.resolver.js';
import { TelemetryService } from './telemetry.service.js';
import { TelemetrySettings } from './telemetry.settings.js';

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'telemetry',
      entities,
      migrations,
      publishes: [Gps, Positions, NoShows],
    }),
    SubgraphModule.forRoot(),
  ],
  controllers: [TelemetryHandlers, PositionsWebhook],
  providers: [TelemetryService, TelemetryResolver, TelemetrySettings],
})
export class AppModule {}
