import { idOf } from '../workspace/services.js';
import type { Catalog, JobContract, ProcessContract, ServiceContract } from './catalog.js';
import { breaking, caution, type Finding } from './finding.js';
import { compareSchemas, compareStates } from './schema-changes.js';
import { ofTopic } from './topic-changes.js';

export interface Change extends Finding {
  /** By which a commit accepts it: that of a topic, a job type, a process or a service. */
  name: string;
}

/** The part of a catalog that is one service's. */
type Part = ServiceContract & Pick<Catalog, 'jobs' | 'processes' | 'consumers'>;

export function findChanges(before: Catalog, after: Catalog): Change[] {
  const successorOf = (name: string): ServiceContract | undefined => {
    const old = before.services.find((it) => it.name === name);
    return old && after.services.find((it) => idOf(it) === idOf(old));
  };
  const changes = [
    ...before.topics.flatMap((it) => {
      const user = successorOf(it.usedBy)?.name ?? it.usedBy;
      return about(it.name, `Topic "${it.name}"`, ofTopic(it, user, after));
    }),
    ...before.services.flatMap((old) => {
      const now = successorOf(old.name);
      return ofService(partOf(before, old), now && partOf(after, now));
    }),
  ];
  return [...new Map(changes.map((it) => [it.text, it])).values()];
}

function partOf({ jobs, processes, consumers }: Catalog, service: ServiceContract): Part {
  const isOwn = (it: { service: string }): boolean => it.service === service.name;
  return {
    ...service,
    jobs: jobs.filter(isOwn),
    processes: processes.filter(isOwn),
    consumers: consumers.filter(isOwn),
  };
}

function ofService(old: Part, now: Part | undefined): Change[] {
  const itself = (text: string): Change[] =>
    about(old.name, `Service "${old.name}"`, [breaking(text)]);
  if (!now) {
    return itself(
      'it is gone, but its database may hold jobs, and its consumer groups its place in each ' +
        'topic. To keep them under a new name, use `waybill rename service`.',
    );
  }
  const [was, is] = [old.declared.id, now.declared.id];
  const hasNewId = was && is && was !== is;
  return [
    ...(hasNewId
      ? itself(
          `ServiceModule.forRoot() now calls it "${is}", so it would read every topic again. ` +
            `Add id: '${was}' there.`,
        )
      : []),
    ...old.consumers.flatMap(({ topic, group }) => {
      const next = now.consumers.find((it) => it.topic === topic)?.group;
      // A new id is told once, and where a factory gives the id, the groups' names are not known.
      if (next && (!was || was !== is)) return [];
      const findings = ofConsumer(group, next);
      return about(topic, `Topic "${topic}" in ${now.name}`, findings);
    }),
    ...old.jobs.flatMap((it) => about(it.type, `Job "${it.type}" of ${now.name}`, ofJob(it, now))),
    ...old.processes.flatMap((it) => ofProcess(it, now)),
  ];
}

function ofConsumer(was: string, is: string | undefined): Finding[] {
  if (was === is) return [];
  return [
    breaking(
      is === undefined
        ? 'it has no handler any more, but its messages may still wait in the inbox.'
        : `its consumer group has changed from ${was} to ${is}, which has no place in the topic.`,
    ),
  ];
}

function ofJob(old: JobContract, { jobs }: Part): Finding[] {
  const answersTo = (name: string): JobContract | undefined =>
    jobs.find(({ type, formerNames }) => [type, ...formerNames].includes(name));
  const now = answersTo(old.type);
  // A tick holds up no other job.
  if (!now && old.recurring) return [];
  if (!now) {
    return [
      breaking(
        'it has no handler any more, so its waiting jobs would hold up their groups. ' +
          'If it was renamed, list this name in formerNames.',
      ),
    ];
  }
  return [
    ...compareSchemas(old.schema, now.schema),
    ...ofCursor(old, now),
    ...old.formerNames
      .filter((name) => !answersTo(name))
      .map((name) =>
        caution(`"${name}" has left formerNames. Release this only once no job has that type.`),
      ),
  ];
}

function ofCursor({ cursor: was }: JobContract, { cursor: is }: JobContract): Finding[] {
  if (!was) return [];
  if (!is) return [breaking('its cursor is gone, so a job that is under way would start again.')];
  return compareSchemas(was, is).map((it) => ({ ...it, text: `in its cursor, ${it.text}` }));
}

function ofProcess(old: ProcessContract, { name: service, processes }: Part): Change[] {
  const which = `"${old.name}" of ${service}`;
  const now = processes.find(({ name }) => name === old.name);
  if (!now) {
    const text = 'it is gone, but some may still run, and its name is stored with each.';
    return about(old.name, `Process ${which}`, [breaking(text)]);
  }
  const sources = now.sources.flatMap(({ name, formerNames }) => [name, ...formerNames]);
  return [
    ...about(old.name, `The state of process ${which}`, compareStates(old, now)),
    ...old.timers.flatMap(({ name, type, schema }) => {
      const timer = now.timers.find((it) => it.name === name);
      const findings = timer
        ? compareSchemas(schema, timer.schema)
        : [breaking('it is gone, so one that is still set would hold up its process.')];
      return about(type, `Timer "${name}" of process ${which}`, findings);
    }),
    ...old.sources
      .filter(({ name }) => !sources.includes(name))
      .flatMap(({ name }) =>
        about(name, `Process ${which}`, [
          breaking(`it has no step for "${name}" any more, so one that waits would hold it up.`),
        ]),
      ),
  ];
}

function about(name: string, subject: string, findings: Finding[]): Change[] {
  return findings.map(({ text, breaking }) => ({ name, breaking, text: `${subject}: ${text}` }));
}
