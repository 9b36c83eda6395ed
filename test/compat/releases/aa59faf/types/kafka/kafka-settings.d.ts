declare const KafkaSettings_base: import("../settings/define-settings.js").SettingsClass<{
    KAFKA_BROKERS: string[];
    KAFKA_TLS: boolean;
    KAFKA_CREATE_TOPICS: boolean;
    KAFKA_HEARTBEAT_INTERVAL: number;
    KAFKA_SESSION_TIMEOUT: number;
    KAFKA_MAX_POLL_INTERVAL: number;
    KAFKA_MAX_POLL_RECORDS: number;
    INBOX_BACKLOG_LIMIT: number;
    INBOX_STORAGE_LIMIT: number;
    INBOX_RETENTION: number;
    KAFKA_TLS_CA_FILE?: string | undefined;
    KAFKA_TLS_CERT_FILE?: string | undefined;
    KAFKA_TLS_KEY_FILE?: string | undefined;
    KAFKA_SASL_MECHANISM?: "plain" | "scram-sha-256" | "scram-sha-512" | undefined;
    KAFKA_SASL_USERNAME?: string | undefined;
    KAFKA_SASL_PASSWORD?: string | undefined;
    KAFKA_REPLICATION_FACTOR?: number | undefined;
}>;
export declare class KafkaSettings extends KafkaSettings_base {
}
export {};
