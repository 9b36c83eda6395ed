import { startApp } from '@app/platform/app';
import { AppModule } from './app.module.js';

// Each route parses its own body, within its own limit, or passes it on unread.
await startApp(AppModule, { bodyParser: false });
