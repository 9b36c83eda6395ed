import type { Catalog, TopicContract } from './catalog.js';
import { breaking, type Finding } from './finding.js';
import { compareSchemas } from './schema-changes.js';

/** What a contract that states no count gets, unless `KAFKA_PARTITIONS` is set. */
const DEFAULT_PARTITIONS = 100;

/** `user` is today's name of whoever had `old`. */
export function ofTopic(old: TopicContract, user: string, { topics }: Catalog): Finding[] {
  const namesakes = topics.filter(({ name }) => name === old.name);
  const now = namesakes.find(({ usedBy }) => usedBy === user) ?? namesakes[0];
  if (!now && old.external) return [];
  if (!now)
    return [breaking('it is gone, but its messages may still wait, and others may use it.')];
  const fixed = {
    'partition count': [old, now].map(
      (it) => !it.external && (it.partitions ?? DEFAULT_PARTITIONS),
    ),
    format: [old.format, now.format],
    'key format': [old.keys, now.keys],
    key: [old.keyFields?.join(' and '), now.keyFields?.join(' and ')],
  };
  return [
    ...Object.entries(fixed)
      .filter(([, [was, is]]) => was && is && was !== is)
      .map(([what, [was, is]]) =>
        breaking(`its ${what} has changed from ${was} to ${is}. That needs a new topic.`),
      ),
    ...ofUnstatedKeys(old, now),
    ...compareSchemas(old.schema, now.schema),
  ];
}

/** What the keys were while the contract did not say cannot be told from here. */
function ofUnstatedKeys(old: TopicContract, now: TopicContract): Finding[] {
  if (!old.keys === !now.keys) return [];
  const text =
    `its key format was ${old.keys ?? 'not stated'}, and is ${now.keys ?? 'not stated'}. If that ` +
    "changes a key's group or partition, let its waiting messages finish first.";
  return [{ text, breaking: false }];
}
