// The service that fills a release's databases, and that later code runs on them.
import { ServiceModule, startService } from '@app/platform/service';
import { Module } from '@nestjs/common';
import { Errands } from './errands.js';
import { Entry, migrations } from './items.js';
import { Ledger, Out } from './ledger.js';

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'ledger',
      entities: [Entry],
      migrations,
      publishes: [Out],
      propagate: ['x-tenant-id'],
    }),
  ],
  controllers: [Ledger, Errands],
})
class LedgerModule {}

await startService(LedgerModule);
