import { type Type } from '@nestjs/common';
import { DataSource, type EntityManager, type ObjectLiteral } from 'typeorm';
import { Notifications } from '../../database/notifications.js';
import type { LoaderKey } from '../loaders/loader.js';
export declare class Changes {
    private readonly dataSource;
    private readonly notifications;
    private readonly watches;
    private readonly loaders;
    constructor(dataSource: DataSource, notifications: Notifications);
    announce(tx: EntityManager, entity: Type, id: LoaderKey): Promise<void>;
    watch<Row extends ObjectLiteral>(entity: Type<Row>, id: LoaderKey): AsyncIterableIterator<Row>;
    private wake;
    private loaderOf;
    private nameRow;
    private keyOf;
}
