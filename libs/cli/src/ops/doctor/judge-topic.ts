import { configDifferences, type ClusterReport, type Layout } from '@app/platform/tooling/kafka';
import { plural } from '../output.js';
import { failed, ok, warning, type Finding } from './finding.js';

export function judgeTopic(contract: Layout, { brokers, topics }: ClusterReport): Finding {
  const check = `topic ${contract.name}`;
  const topic = topics.find(({ name }) => name === contract.name);
  if (contract.external) {
    return topic
      ? ok(check, `external, ${plural(topic.partitions, 'partition')}`)
      : warning(check, 'missing. It is external, so check its name, or have its owner create it.');
  }
  if (!topic) return warning(check, 'missing. A service that uses it creates it when it starts.');

  const { partitions, replicas, minInSync, underReplicated } = topic;
  if (contract.exact && partitions !== contract.partitions) {
    const actual = plural(partitions, 'partition');
    return failed(check, `${actual}, but its contract says ${contract.partitions}`);
  }
  const differences = configDifferences(contract, topic.config);
  if (differences.length > 0) return failed(check, differences.join('; '));
  if (underReplicated > 0) {
    return failed(check, `a replica is down or behind in ${plural(underReplicated, 'partition')}`);
  }
  const layout = `${plural(partitions, 'partition')}, ${plural(replicas, 'replica')}, min.insync.replicas=${minInSync}`;
  if (replicas >= 3 && minInSync >= 2) return ok(check, layout);
  // Fewer than three brokers is a development cluster, which can do no better.
  return brokers >= 3
    ? failed(check, `${layout}. With less than 3 and 2, losing a broker can lose messages.`)
    : warning(check, `${layout}. Enough for development only.`);
}
