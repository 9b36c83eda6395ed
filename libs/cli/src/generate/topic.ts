import { defineTopic } from '@app/platform/topic';
import { z } from 'zod';
import { CommandError } from '../workspace/command-error.js';
import { CONTRACTS } from '../workspace/contracts.js';
import { sourceFolder } from '../workspace/services.js';
import type { Changes } from './changes.js';
import { exportContract } from './contracts.js';
import { topicNames } from './names.js';
import type { GeneratorOptions } from './options.js';
import { addToOption } from './source-edits.js';
import { addTemplates } from './templates.js';

export async function generateTopic(
  changes: Changes,
  topic: string,
  { service: publisher }: GeneratorOptions,
): Promise<string> {
  checkTopicName(topic);
  const { file, constant } = topicNames(topic);
  await exportContract(changes, topic);
  addTemplates(changes, 'topic', CONTRACTS, { topic, file, Topic: constant });

  if (publisher !== undefined) {
    const path = `${sourceFolder(publisher)}/app.module.ts`;
    const addition = { path, name: constant, from: '@app/contracts' };
    addToOption(changes, addition, 'ServiceModule.forRoot', 'publishes');
  }
  return [
    `Describe the message in ${CONTRACTS}/${file}.ts.`,
    publisher === undefined
      ? `To publish it, list ${constant} under "publishes" in a service's app.module.ts.`
      : `To publish it: await this.outbox.publish(tx, ${constant}, message)`,
    `To handle it: npm run waybill -- generate handler ${topic} --service <name>`,
  ].join('\n');
}

function checkTopicName(topic: string): void {
  try {
    defineTopic(topic, { schema: z.string(), key: String });
  } catch (error) {
    throw new CommandError((error as Error).message);
  }
}
