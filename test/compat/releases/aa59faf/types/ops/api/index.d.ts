export type FailedState = 'retrying' | 'blocked' | 'dead';
export type JobState = 'waiting' | 'delayed' | FailedState;
export type Action = 'retry' | 'skip' | 'replay';
export type Selection = {
    id: string;
} | {
    error: string;
    type?: string;
    state?: FailedState;
};
export interface JobFilter {
    state?: JobState;
    type?: string;
    group?: string;
    error?: string;
    limit: number;
}
export interface ActionResult {
    changed: number;
    refused: number;
    reason?: string;
}
export interface JobSummary {
    id: string;
    state: JobState;
    type: string;
    queue: string;
    group: string;
    attempts: number;
    error: string | null;
    since: string | null;
    runAt: string | null;
}
export interface JobDetail extends JobSummary {
    origin: number;
    payload: string | null;
    encoding: 'utf8' | 'base64';
    source: {
        topic: string;
        partition: number;
        offset: string;
    } | null;
    traceId: string | null;
}
export interface FailureSet {
    state: FailedState;
    type: string;
    error: string;
    jobs: number;
    since: string;
}
export interface Failures {
    sets: FailureSet[];
    more: number;
}
export interface GroupReport {
    origin: number;
    owner: string | null;
    queues: {
        queue: string;
        length: number;
        jobs: JobSummary[];
    }[];
    delayed: JobSummary[];
    dead: JobSummary[];
}
export interface TypeReport {
    type: string;
    rate: number;
    waiting: number;
    delayed: number;
    retrying: number;
    blocked: number;
    dead: number;
    oldestSeconds: number;
}
export interface HistoryPoint {
    time: number;
    rate: number;
    waiting: number;
    oldestSeconds: number;
}
export interface Ownership {
    instances: string[];
    owners: (string | null)[];
}
export interface Overview extends Ownership {
    problems: string[];
    types: TypeReport[];
    consumes: {
        topic: string;
        rate: number;
        lag: number | null;
    }[];
    publishes: {
        topic: string;
        rate: number;
        waiting: number;
    }[];
    history: HistoryPoint[];
}
export interface ConsumerTiming {
    maxPollIntervalMs: number;
    maxPollRecords: number;
    sessionTimeoutMs: number;
    storeTimeoutMs: number;
    consumers: number;
    topics: {
        topic: string;
        partitions: number;
        records: number;
        p95Ms: number | null;
        storeSize: number;
    }[];
}
export interface ReconsumeRequest {
    topic: string;
    from: number;
    to?: number;
    dryRun?: boolean;
}
export interface ReconsumeProgress {
    total: number;
    read: number;
    jobs: number;
    done?: true;
    error?: string;
}
