export interface Backoff {
    initialMs: number;
    maxMs: number;
}
export declare function backoffDelay({ initialMs, maxMs }: Backoff, failures: number): number;
