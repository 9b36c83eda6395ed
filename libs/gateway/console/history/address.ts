/** What a search shows. All of it is in the address, so that it can be pasted to a colleague. */
export interface Address {
  /** What was searched for. */
  group: string;
  /** The job whose chain is drawn. */
  entry?: string;
  /** The time at which the page of the timeline ends. */
  before?: string;
  only?: 'failures';
}

export function readAddress(group: string): Address {
  const given = new URLSearchParams(location.hash.slice(1));
  // An address may have been cut short on its way.
  return {
    group,
    entry: given.get('entry')?.match(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/)?.[0],
    before: given.get('before')?.match(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/)?.[0],
    only: given.get('only') === 'failures' ? 'failures' : undefined,
  };
}

export function linkTo(address: Address): string {
  const given = Object.entries(address).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given).toString()}`;
}
