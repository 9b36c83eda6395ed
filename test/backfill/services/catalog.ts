import { startService } from '@app/platform/service';
import { CatalogModule } from './catalog.module.js';

await startService(CatalogModule);
