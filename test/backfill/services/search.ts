import { startService } from '@app/platform/service';
import { SearchModule } from './search.module.js';

await startService(SearchModule);
