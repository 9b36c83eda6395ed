/** What a service does with a topic, by the names of Kafka's ACLs. */
export type Access = 'Read' | 'Write';

type Operation = Access | 'Create' | 'Describe' | 'DescribeConfigs';

/** What one ACL grants, as in `Read on topic "gps"`. */
export type Permission = `${Operation} on ${'topic' | 'group'} "${string}"`;

/** The bits that stand for them in a broker's list of what a client may do. */
const BITS = { Read: 1 << 3, Write: 1 << 4, Describe: 1 << 8 };

export function onTopic(operation: Operation, name: string): Permission {
  return `${operation} on topic "${name}"`;
}

export function onGroup(operation: Operation, name: string): Permission {
  return `${operation} on group "${name}"`;
}

export function lacks(permission: Permission): string {
  return `Missing permission: ${permission}`;
}

/** A list without Describe, for a topic that was just described, is from a broker that keeps none. */
export function deniedBy(allowed = 0): Access[] {
  if (!(allowed & BITS.Describe)) return [];
  return (['Read', 'Write'] as const).filter((access) => !(allowed & BITS[access]));
}
