import type { Abstract, INestApplication, Type } from '@nestjs/common';
import { type AppModule } from '../app/create-app.js';
import type { JobDefinition } from '../jobs/define-job.js';
import type { Variables } from '../settings/environment.js';
import type { Topic } from '../topic/define-topic.js';
import { type DrainOptions } from './drain.js';
import { type TestDatabase } from './test-database.js';
export interface GraphqlReply<Data> {
    data?: Data | null;
    errors?: {
        message: string;
        extensions?: Record<string, unknown>;
    }[];
}
export declare function createTestApp(module: AppModule, { env }?: {
    env?: Variables;
}): Promise<TestApp>;
export declare class TestApp {
    private readonly app;
    private readonly database;
    readonly url: string;
    private readonly drainer;
    private readonly sent;
    private offset;
    constructor(app: INestApplication, database: TestDatabase, url: string);
    get<T>(token: Type<T> | Abstract<T> | string | symbol): T;
    deliver<T>(topic: Topic<T>, message: NoInfer<NonNullable<T>>): Promise<void>;
    deliverRaw(topic: string, key: string, value: string | Buffer | null): Promise<void>;
    enqueue<T>(job: JobDefinition<T>, payload: NoInfer<T>): Promise<void>;
    drain(options?: DrainOptions): Promise<void>;
    published<T>(topic: Topic<T>): T[];
    graphql<Data = Record<string, unknown>>(query: string, variables?: object): Promise<GraphqlReply<Data>>;
    close(): Promise<void>;
}
