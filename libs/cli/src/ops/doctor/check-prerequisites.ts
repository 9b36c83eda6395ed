import { hasDockerEngine } from '../../stack/docker-engine.js';
import { missingForKafka } from '../../stack/kafka-jars.js';
import { postgresBinaries } from '../../stack/postgres-binaries.js';
import type { StackSettings } from '../../stack/settings.js';
import { failed, ok, type Finding } from './finding.js';

/** What `npm start` needs for the servers that it runs itself. */
export async function checkPrerequisites(settings: StackSettings): Promise<Finding[]> {
  // The command does not get this far on a Node that is too old.
  const findings = [ok('Node', process.versions.node)];
  const missing = settings.runsKafka ? await missingForKafka() : [];
  if (missing.length > 0) {
    const lacking = `no ${missing.join(' and no ')}`;
    const finding = (await hasDockerEngine())
      ? ok('local servers', `in Docker, since there is ${lacking}`)
      : failed('local Kafka', `${lacking}, and no Docker. Install either, or set KAFKA_BROKERS.`);
    return [...findings, finding];
  }
  if (settings.runsKafka) findings.push(ok('local Kafka', 'Java can run it'));
  if (settings.runsPostgres) {
    const finding = await postgresBinaries().then(
      (directory) => ok('local Postgres', directory),
      (error: Error) => failed('local Postgres', error.message),
    );
    findings.push(finding);
  }
  return findings;
}
