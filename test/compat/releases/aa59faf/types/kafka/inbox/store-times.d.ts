export declare class StoreTimes {
    private readonly byTopic;
    add(topic: string, records: number, millis: number): void;
    summary(topic: string): {
        records: number;
        p95Ms: number | null;
        storeSize: number;
    };
}
