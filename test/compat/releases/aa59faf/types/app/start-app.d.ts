import { type INestApplication } from '@nestjs/common';
import { type AppModule } from './create-app.js';
export interface RunningApp {
    app: INestApplication;
    close: () => Promise<void>;
}
export declare function startApp(module: AppModule): Promise<void>;
export declare function listen(app: INestApplication): Promise<void>;
export declare function runProcess(boot: () => Promise<RunningApp>): Promise<void>;
