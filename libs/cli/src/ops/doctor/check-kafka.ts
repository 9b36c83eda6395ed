import { Environment } from '@app/platform/settings';
import { describeError } from '@app/platform/tooling/util';
import {
  describeCluster,
  KafkaSettings,
  layoutOf,
  ORIGINS_TOPIC,
} from '@app/platform/tooling/kafka';
import type { StackSettings } from '../../stack/settings.js';
import { readContracts } from '../../workspace/contracts.js';
import { plural } from '../output.js';
import { failed, ok, type Finding } from './finding.js';
import { judgeTopic } from './judge-topic.js';

export async function checkKafka({ kafkaBrokers, runsKafka }: StackSettings): Promise<Finding[]> {
  const contracts = [ORIGINS_TOPIC, ...(await readContracts())];
  try {
    const variables = { ...process.env, KAFKA_BROKERS: kafkaBrokers };
    const settings = new KafkaSettings(new Environment(variables));
    const expected = contracts.map((contract) => layoutOf(settings, contract));
    const cluster = await describeCluster(
      variables,
      expected.map(({ name }) => name),
      expected.flatMap(({ name, external }) => (external ? name : [])),
    );
    return [
      ok('Kafka', `${plural(cluster.brokers, 'broker')} at ${kafkaBrokers}`),
      ...expected.map((layout) => judgeTopic(layout, cluster)),
    ];
  } catch (error) {
    const advice = runsKafka ? 'Run `npm start`.' : 'Check KAFKA_BROKERS.';
    return [failed('Kafka', `${kafkaBrokers}: ${describeError(error)}. ${advice}`)];
  }
}
