import type { INestApplication } from '@nestjs/common';
export interface DrainOptions {
    skipWaits?: boolean;
}
export declare class Drainer {
    private readonly app;
    private readonly reported;
    constructor(app: INestApplication);
    drain({ skipWaits }: DrainOptions): Promise<void>;
    private report;
}
