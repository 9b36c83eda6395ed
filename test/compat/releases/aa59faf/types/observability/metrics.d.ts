import { Counter, Gauge, Histogram, Registry, type MetricValue } from 'prom-client';
export declare class Metrics {
    readonly registry: Registry<"text/plain; version=0.0.4; charset=utf-8">;
    counter<Label extends string>(name: string, help: string, labels?: Label[]): Counter<Label>;
    gauge<Label extends string>(name: string, help: string, labels?: Label[]): Gauge<Label>;
    collected<Label extends string>(name: string, help: string, labels: Label[], fill: (gauge: Gauge<Label>) => void | Promise<void>): void;
    read(name: string): Promise<MetricValue<string>[]>;
    timer<Label extends string>(name: string, help: string, labels?: Label[]): Histogram<Label>;
    private define;
}
