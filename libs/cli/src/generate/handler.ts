import { CommandError } from '../workspace/command-error.js';
import { CONTRACTS_INDEX, readContracts, type Contract } from '../workspace/contracts.js';
import { sourceFolder } from '../workspace/services.js';
import { findSources } from '../workspace/sources.js';
import type { Changes } from './changes.js';
import { addController } from './controllers.js';
import { topicNames } from './names.js';
import type { GeneratorOptions } from './options.js';
import { reexports } from './source-edits.js';
import { addTemplates } from './templates.js';

export async function generateHandler(
  changes: Changes,
  name: string,
  { service }: GeneratorOptions,
): Promise<string> {
  const folder = sourceFolder(service);
  const { name: topic, constant } = await findContract(name);
  const quoted = `['"]${topic.replaceAll('.', '\\.')}['"]`;
  const decorator = `^\\s*@(OnMessage(Batch)?\\(\\s*${constant}\\b|EventPattern\\(\\s*${quoted})`;
  const [existing] = findSources(folder, new RegExp(decorator, 'm'));
  if (existing) {
    throw new CommandError(
      `${existing} handles "${topic}" already, and a service has one handler a topic.`,
    );
  }

  const { file } = topicNames(topic);
  const type = messageType(changes, constant);
  addTemplates(changes, 'handler', folder, {
    file,
    Topic: constant,
    imports: type ? `${constant}, type ${type}` : constant,
    Message: type ?? `ReturnType<typeof ${constant}.codec.decode>`,
  });
  addController(changes, folder, `${constant}Handler`, file);
  return [
    `Write the work in ${folder}/${file}.handler.ts.`,
    `In a test: await app.deliver(${constant}, message); await app.drain();`,
  ].join('\n');
}

async function findContract(name: string): Promise<Contract> {
  const contracts = await readContracts();
  const contract = contracts.find((it) => name === it.name || name === it.constant);
  if (contract) return contract;
  const topics = contracts.map((it) => it.name).join(', ') || 'none';
  throw new CommandError(
    `There is no topic ${JSON.stringify(name)} in ${CONTRACTS_INDEX}, which has ${topics}. ` +
      'Create one: npm run waybill -- generate topic <name>',
  );
}

/** The `…Message` type that the contract's file exports, if it exports just one. */
function messageType(changes: Changes, constant: string): string | undefined {
  const files = reexports(changes, CONTRACTS_INDEX);
  const types = [...files.keys()].filter(
    (name) =>
      name !== constant && name.endsWith('Message') && files.get(name) === files.get(constant),
  );
  return types.length === 1 ? types[0] : undefined;
}
