import { startService } from '@app/platform/service';
import { AppModule } from './app.module.js';
import { options } from './options.js';

await startService(AppModule, options);
