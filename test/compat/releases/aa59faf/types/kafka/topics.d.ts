import { Health } from '../observability/health.js';
import { KafkaSettings } from './kafka-settings.js';
export interface TopicSpec {
    name: string;
    partitions?: number;
}
export declare class Topics {
    private readonly settings;
    private readonly health;
    private readonly logger;
    private readonly loop;
    private readonly stopped;
    private readonly counts;
    private specs;
    private onReady;
    constructor(settings: KafkaSettings, health: Health);
    start(specs: TopicSpec[], onReady: (topic: string) => void): void;
    stop(): Promise<void>;
    isReady(topic: string): boolean;
    partitionsOf(topic: string): number;
    private problem;
    private pending;
    private step;
    private ensure;
    private accept;
    private mismatch;
    private create;
}
