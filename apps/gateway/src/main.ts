import { startApp } from '@app/platform/app';
import { AppModule } from './app.module.js';

await startApp(AppModule);
