import { collectDefaultMetrics, type Registry } from 'prom-client';
import { PREFIX } from './metrics.js';

/**
 * Adds Node's own metrics to the registry, and returns what renders the text for Prometheus. There
 * they appear twice: with the prefix, and under the names that ready-made dashboards look for.
 */
export function metricsPage(registry: Registry, service: string): () => Promise<string> {
  const names = (): string[] => registry.getMetricsAsArray().map(({ name }) => name);
  const own = new Set(names());
  registry.setDefaultLabels({ service });
  // The default of sampling the event loop every 10 ms is most of an idle process's CPU.
  collectDefaultMetrics({ register: registry, prefix: PREFIX, eventLoopMonitoringPrecision: 100 });
  const ofNode = new Set(names().filter((name) => !own.has(name)));

  // An app may have registered the usual names itself.
  const needsCopy = (name = ''): boolean =>
    ofNode.has(name) && !registry.getSingleMetric(name.slice(PREFIX.length));
  const prefixes = new RegExp(`^(# \\w+ )?${PREFIX}`, 'gm');

  // The text is copied, since reading a metric twice would reset the event loop's in between.
  return async () => {
    const metrics = (await registry.metrics()).trimEnd().split('\n\n');
    const copies = metrics
      .filter((text) => needsCopy(text.split(' ', 3)[2]))
      .map((text) => text.replaceAll(prefixes, '$1'));
    return `${[...metrics, ...copies].join('\n\n')}\n`;
  };
}
