export interface HealthCheck {
    critical: boolean;
    check: () => string | undefined | Promise<string | undefined>;
}
export interface HealthReport {
    status: 'ok' | 'degraded' | 'unavailable';
    checks: Record<string, string>;
}
export declare class Health {
    private readonly checks;
    register(name: string, check: HealthCheck): void;
    report(): Promise<HealthReport>;
}
