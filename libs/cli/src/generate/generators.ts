import { Changes } from './changes.js';
import { generateEntity } from './entity.js';
import { generateHandler } from './handler.js';
import { generateJob } from './job.js';
import { generateLibrary } from './library.js';
import type { GeneratorOptions } from './options.js';
import { generateProcess } from './process.js';
import { generateService } from './service.js';
import { generateTopic } from './topic.js';

const generators = {
  service: generateService,
  topic: generateTopic,
  handler: generateHandler,
  job: generateJob,
  process: generateProcess,
  entity: generateEntity,
  library: generateLibrary,
};

export type Generator = keyof typeof generators;

export interface Plan {
  changes: Changes;
  /** What the user does next. */
  next: string;
}

/** Works out a generator's changes to the workspace in the working directory, and makes none. */
export async function plan(
  generator: Generator,
  name: string,
  options: GeneratorOptions,
): Promise<Plan> {
  const changes = new Changes();
  return { changes, next: await generators[generator](changes, name, options) };
}
