import type { Timeline as Joined, TimelineEntry } from '@app/platform/tooling/history';
import { Fragment, type JSX } from 'preact';
import { list, plural } from '../parts/format.js';
import { Card, Loading, Swatch } from '../parts/parts.js';
import { Visible } from '../parts/visible.js';
import { linkTo, type Address } from './address.js';
import { OutcomeBadge, useColours } from './parts.js';
import { clockOf, dayOf } from './words.js';

const TO_COME = 'Still to end';

interface Props {
  address: Address;
  timeline: Joined;
  isLoading: boolean;
  hasMoreStored: boolean;
}

export function Timeline({ address, timeline, isLoading, hasMoreStored }: Props): JSX.Element {
  const { entries, older } = timeline;
  const newestFirst = entries.toReversed();
  const sections = Map.groupBy(
    [...newestFirst.filter(isToCome), ...newestFirst.filter((it) => !isToCome(it))],
    (entry) => (isToCome(entry) ? TO_COME : dayOf(entry.at)),
  );
  const hasKeys = entries.some(({ group }) => group !== address.group);
  const first = { ...address, before: undefined };
  const filter = address.only ? (
    <a href={linkTo({ ...first, only: undefined })}>Show everything</a>
  ) : (
    <a href={linkTo({ ...first, only: 'failures' })}>Show only failures</a>
  );
  return (
    <Card title="Timeline" note={<>Newest first · {filter}</>}>
      {entries.length === 0 && (isLoading ? <Loading /> : <p class="muted">There are none.</p>)}
      {[...sections].map(([title, section]) => (
        <Fragment key={title}>
          <h3>
            {title}
            {title === TO_COME && hasMoreStored && <span class="muted">only the first ones</span>}
          </h3>
          <ol class="timeline">
            {section.map((entry) => (
              <li key={`${entry.service} ${entry.id} ${entry.outcome} ${entry.at}`}>
                <Row entry={entry} address={address} withKey={hasKeys} />
              </li>
            ))}
          </ol>
        </Fragment>
      ))}
      {(older ?? address.before) && (
        <nav class="pages" aria-label="Pages of the timeline">
          <span>{address.before && <a href={linkTo(first)}>Newest</a>}</span>
          {older && <a href={linkTo({ ...address, before: older })}>Older</a>}
        </nav>
      )}
    </Card>
  );
}

function isToCome({ outcome }: TimelineEntry): boolean {
  return ['waiting', 'delayed', 'retrying', 'blocked'].includes(outcome);
}

function Row(props: { entry: TimelineEntry; address: Address; withKey: boolean }): JSX.Element {
  const { entry, address, withKey } = props;
  const { id, at, service, type, group, attempts, actor, unreadBy, error } = entry;
  const colourOf = useColours();
  return (
    <a href={linkTo({ ...address, entry: id })} aria-current={id === address.entry || undefined}>
      <time class="muted" dateTime={at}>
        {entry.outcome === 'delayed' && `${dayOf(at)} `}
        {clockOf(at)}
      </time>
      <span>
        <Swatch colour={colourOf(service)} />
        {service}
      </span>
      <span class="what">
        <span class="mono">{type}</span> <OutcomeBadge of={entry} />
        {attempts > 1 && <span class="retrying"> {plural(attempts, 'attempt')}</span>}
        {actor && (
          <span>
            {' '}
            by <Visible text={actor} />
          </span>
        )}
        {unreadBy && <span class="retrying"> has not reached {list(unreadBy)}</span>}
        {withKey && (
          <span class="error muted">
            <Visible text={group} />
          </span>
        )}
        {error && (
          <span class="error muted">
            <Visible text={error} />
          </span>
        )}
      </span>
    </a>
  );
}
