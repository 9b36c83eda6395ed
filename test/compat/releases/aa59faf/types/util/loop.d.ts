export declare class Loop {
    private readonly step;
    problem: string | undefined;
    private readonly logger;
    private readonly fire;
    private started;
    private failures;
    private dueAt;
    private timer;
    private current;
    constructor(name: string, step: () => Promise<number>);
    start(): void;
    wake(inMs?: number): void;
    stop(): Promise<void>;
    private run;
    private succeeded;
    private failed;
}
