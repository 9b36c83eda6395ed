import { describeCluster } from '../../../libs/platform/src/kafka/admin/describe-cluster.js';
import { ORIGINS_TOPIC } from '../../../libs/platform/src/kafka/origins-topic.js';
import { describeError } from '../../../libs/platform/src/util/errors.js';
import type { StackSettings } from '../../stack/settings.js';
import { readContracts } from '../../workspace/contracts.js';
import { plural } from '../output.js';
import { failed, ok, type Finding } from './finding.js';
import { judgeTopic } from './judge-topic.js';

export async function checkKafka({ kafkaBrokers, runsKafka }: StackSettings): Promise<Finding[]> {
  const expected = [ORIGINS_TOPIC, ...(await readContracts())];
  try {
    const cluster = await describeCluster(
      { ...process.env, KAFKA_BROKERS: kafkaBrokers },
      expected.map(({ name }) => name),
    );
    return [
      ok('Kafka', `${plural(cluster.brokers, 'broker')} at ${kafkaBrokers}`),
      ...expected.map((contract) => judgeTopic(contract, cluster)),
    ];
  } catch (error) {
    const advice = runsKafka ? 'Run `npm start`.' : 'Check KAFKA_BROKERS.';
    return [failed('Kafka', `${kafkaBrokers}: ${describeError(error)}. ${advice}`)];
  }
}
