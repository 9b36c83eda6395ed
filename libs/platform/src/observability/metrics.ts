import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry, type MetricValue } from 'prom-client';

const PREFIX = 'waybill_';
const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120];

/** The app's Prometheus metrics. Names get the prefix `waybill_`. Never label by group. */
@Injectable()
export class Metrics {
  /** What `/metrics` serves. */
  readonly registry = new Registry();

  /**
   * The counter of this name, which the first call defines.
   *
   * @example
   * metrics.counter('invoices_total', 'Invoices sent', ['currency']).inc({ currency });
   */
  counter<Label extends string>(name: string, help: string, labels: Label[] = []): Counter<Label> {
    return this.define(name, help, labels, (config) => new Counter(config));
  }

  /** The gauge of this name, which the first call defines. */
  gauge<Label extends string>(name: string, help: string, labels: Label[] = []): Gauge<Label> {
    return this.define(name, help, labels, (config) => new Gauge(config));
  }

  /** A gauge that `fill` sets afresh at each scrape. */
  collected<Label extends string>(
    name: string,
    help: string,
    labels: Label[],
    fill: (gauge: Gauge<Label>) => void | Promise<void>,
  ): void {
    const gauge = this.gauge(name, help, labels);
    const collect = (): void | Promise<void> => {
      gauge.reset();
      return fill(gauge);
    };
    Object.assign(gauge, { collect });
  }

  /** What a counter holds, for each set of labels. Empty until it is defined. */
  async read(name: string): Promise<MetricValue<string>[]> {
    return (await this.registry.getSingleMetric(PREFIX + name)?.get())?.values ?? [];
  }

  /** A histogram of seconds. */
  timer<Label extends string>(name: string, help: string, labels: Label[] = []): Histogram<Label> {
    return this.define(
      name,
      help,
      labels,
      (config) => new Histogram({ ...config, buckets: SECONDS }),
    );
  }

  private define<Label extends string, Metric>(
    shortName: string,
    help: string,
    labelNames: Label[],
    create: (config: {
      name: string;
      help: string;
      labelNames: Label[];
      registers: Registry[];
    }) => Metric,
  ): Metric {
    const name = PREFIX + shortName;
    const existing = this.registry.getSingleMetric(name) as Metric | undefined;
    return existing ?? create({ name, help, labelNames, registers: [this.registry] });
  }
}
