import { startService } from '@app/platform/service';
import { AppModule } from './app.module.js';

await startService(AppModule);
