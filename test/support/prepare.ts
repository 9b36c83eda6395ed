// What .ci/run gets ready ahead of the tests that use it.
// Usage: prepare.ts browser | kafka | kafka-classes ARCHIVE
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { freeKafkaNodes, KafkaCluster } from '../../libs/cli/src/stack/kafka-cluster.js';
import { kafkaClassPath, missingForKafka } from '../../libs/cli/src/stack/kafka-jars.js';
import { providePrograms } from './programs.js';

/** With an archive of the classes that it loads, a broker starts in half the CPU time. */
async function archiveKafkaClasses(archive: string) {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  const list = join(directory, 'classes');
  const jvmFlags = [`-XX:DumpLoadedClassList=${list}`, '-XX:TieredStopAtLevel=1'];
  const cluster = new KafkaCluster({ directory, nodes: await freeKafkaNodes(1), jvmFlags });
  try {
    await cluster.start();
    // A kill could cut the list's last line short.
    await cluster.stop();
    const files = [`-XX:SharedClassListFile=${list}`, `-XX:SharedArchiveFile=${archive}`];
    const classPath = await kafkaClassPath();
    await execa('java', ['-Xshare:dump', '-XX:+UseSerialGC', ...files, '-cp', classPath]);
  } catch (error) {
    await rm(archive, { force: true });
    console.warn('The brokers will start more slowly, with no archive.', error);
  } finally {
    await cluster.kill();
    await rm(directory, { recursive: true });
  }
}

const [what, archive] = process.argv.slice(2);
if (what === 'browser') await providePrograms(['chromium']);
// Without Java, Kafka runs in a container, or the tests say what to install.
else if ((await missingForKafka()).length === 0) {
  await (what === 'kafka' ? kafkaClassPath() : archiveKafkaClasses(archive!));
}
