import { collectDefaultMetrics, Registry } from 'prom-client';

/** Returns what renders the registry for Prometheus, with Node's own metrics under their usual names. */
export function metricsPage(registry: Registry, service: string): () => Promise<string> {
  const ofNode = new Registry();
  for (const it of [registry, ofNode]) it.setDefaultLabels({ service });
  // The default of sampling the event loop every 10 ms is most of an idle process's CPU.
  collectDefaultMetrics({ register: ofNode, eventLoopMonitoringPrecision: 100 });

  return async () => {
    // An app may register Node's metrics itself, and Prometheus refuses a name that comes twice.
    for (const { name } of registry.getMetricsAsArray()) ofNode.removeSingleMetric(name);
    return `${await registry.metrics()}\n${await ofNode.metrics()}`;
  };
}
