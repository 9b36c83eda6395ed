import { describeCluster } from '../../../libs/platform/src/kafka/admin/describe-cluster.js';
import { KafkaSettings } from '../../../libs/platform/src/kafka/kafka-settings.js';
import { layoutOf } from '../../../libs/platform/src/kafka/layout.js';
import { ORIGINS_TOPIC } from '../../../libs/platform/src/kafka/origins-topic.js';
import { Environment } from '../../../libs/platform/src/settings/environment.js';
import { describeError } from '../../../libs/platform/src/util/errors.js';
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
