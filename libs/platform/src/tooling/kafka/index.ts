export { describeCluster, type ClusterReport } from '../../kafka/admin/describe-cluster.js';
export { sendRaw } from '../../kafka/client/index.js';
export { KafkaSettings } from '../../kafka/kafka-settings.js';
export { configDifferences, layoutOf, type Layout } from '../../kafka/layout.js';
export { kafkaNameOf } from '../../kafka/names.js';
export { ORIGINS_TOPIC } from '../../kafka/origins-topic.js';
