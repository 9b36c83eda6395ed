import { type DynamicModule } from '@nestjs/common';
import { type DatabaseOptions } from '../database/database.module.js';
import type { Topic } from '../topic/define-topic.js';
export interface ServiceOptions extends DatabaseOptions {
    name: string;
    publishes?: Topic[];
}
export declare class ServiceModule {
    static forRoot({ name, publishes, ...database }: ServiceOptions): DynamicModule;
}
