import { startService } from '@app/platform/service';
import { LedgerModule } from './ledger.js';

await startService(LedgerModule);
