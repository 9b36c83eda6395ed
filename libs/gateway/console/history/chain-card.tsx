import type { TimelineEntry } from '@app/platform/tooling/history';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { useReading } from '../data/live.js';
import { useSystem } from '../data/system.js';
import { Card, Loading } from '../parts/parts.js';
import { linkTo, type Address } from './address.js';
import { ChainPicture } from './chain-picture.js';
import { chainOf } from './chain.js';
import { EntryDetails } from './entry-details.js';
import { Missed } from './parts.js';
import { readChain } from './reads.js';

interface Props {
  address: Address;
  entries: TimelineEntry[];
  /** Whether every service has answered, or failed to. */
  isSettled: boolean;
}

/** The causes and effects of the chosen entry. Until one is chosen, those of the latest. */
export function ChainCard({ address, entries, isSettled }: Props): JSX.Element {
  // Chosen once, or the picture would change with every new entry.
  const latest = useRef<string>();
  if (isSettled) latest.current ??= (entries.findLast((it) => !it.isStored) ?? entries.at(-1))?.id;
  const id = address.entry ?? latest.current;

  // On a narrow screen, it is above the timeline.
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (address.entry) panel.current?.scrollIntoView({ block: 'nearest' });
  }, [address.entry]);
  return (
    <div class="chain" ref={panel}>
      {id && <ChainOf key={id} id={id} address={address} entries={entries} />}
    </div>
  );
}

function ChainOf({ id, address, entries }: Omit<Props, 'isSettled'> & { id: string }): JSX.Element {
  const { services } = useSystem();
  const known = useRef<TimelineEntry[]>([]);
  const reading = useReading(() => readChain(services, id, [...known.current, ...entries])).last;
  const chain = reading ? reading.value.chain : chainOf(id, entries);
  known.current = chain?.links.map(({ entry }) => entry) ?? [];
  return (
    <Card title="Cause and effects" note="Choose any entry to follow it">
      {!chain && (reading ? <p class="muted">History has no entry of this job.</p> : <Loading />)}
      {chain && (
        <>
          <ChainPicture chain={chain} linkOf={(entry) => linkTo({ ...address, entry })} />
          {chain.isCut && <p class="muted">The chain goes on. Choose an entry at its end.</p>}
          <EntryDetails chain={chain} />
        </>
      )}
      <Missed services={reading?.value.missed} />
    </Card>
  );
}
