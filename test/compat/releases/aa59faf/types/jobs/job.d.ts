export declare const ORIGINS = 100;
export declare const DEFAULT_QUEUE = "default";
export interface GroupRef {
    origin: number;
    queue: string;
    group: string;
}
export interface Hint extends GroupRef {
    type: string;
}
export interface NewJob extends Hint {
    id: string;
    payload: string;
    meta: string | null;
}
export interface Job extends NewJob {
    seq: string;
    epoch: string;
    attempts: number;
    starts: number;
    createdAt: number;
    bytes: number;
    loaded: boolean;
}
export type StoredBytes = string | {
    base64: string;
};
export interface MessageSource {
    topic: string;
    partition: number;
    offset: string;
    timestamp: string;
    key: StoredBytes | null;
    headers: Record<string, StoredBytes | StoredBytes[] | null>;
}
export interface JobMeta {
    traceparent?: string;
    source?: MessageSource;
    key?: string;
}
export declare function metaOf({ meta }: {
    meta: string | null;
}): JobMeta;
export declare function groupRef(queue: string, key: string | Buffer): GroupRef;
export declare function groupId({ queue, group }: GroupRef): string;
