import type { JSX } from 'preact';
import { serverTime } from '../data/clock.js';
import { SERVER } from '../data/server.js';
import { useSystem } from '../data/system.js';
import type { Outage } from '../model/system.js';
import { ageOf, list, plainCause } from './format.js';
import { Alert } from './parts.js';

const MEANING: Record<Outage['part'], [meanwhile: string, figures: string]> = {
  gateway: ['The services may well be working, but this page cannot ask them.', 'The numbers are'],
  service: ['', 'Its numbers are'],
  keys: ['Jobs go on, but your token cannot be checked.', 'The numbers are'],
  token: [
    `The ${SERVER} accepts it. A new signing key is known everywhere within 30 s; if this lasts, compare the AUTH settings.`,
    'The numbers are',
  ],
  postgres: ['Jobs cannot run, and messages wait in Kafka.', 'Its numbers are'],
  kafka: ['No messages arrive, and published ones wait in the outbox.', 'The lag figures are'],
};

const SILENT =
  'It does not refuse requests but leaves them unanswered, as when its event loop is blocked.';

/** Heads every view with the parts that are down, and what the health checks find. */
export function Troubles(): JSX.Element {
  const { problems } = useSystem();
  return (
    <>
      <Outages />
      {problems.map(({ service, problem }) => (
        <Alert key={service + problem}>
          <strong>{service}</strong> {problem}
        </Alert>
      ))}
    </>
  );
}

/** With `of`, only those that keep that service from being read. */
export function Outages({ of }: { of?: string }): JSX.Element {
  const { outages, services } = useSystem();
  const concerns = ({ part, services: hit }: Outage): boolean =>
    of === undefined || hit.length === 0 || (part !== 'kafka' && hit.includes(of));
  return (
    <>
      {outages.filter(concerns).map((outage) => {
        const { part, services: hit, causes, since, holdsUp } = outage;
        const [meanwhile, figures] = MEANING[part];
        return (
          <div key={part === 'service' ? `service ${hit.join()}` : part} class="alert outage">
            {/* The age stays outside, or a screen reader would read it out every second. */}
            <p role="alert">
              <strong>{titleOf(outage, [0, services.length].includes(hit.length))}</strong>{' '}
              {meanwhile}
              {part === 'service' && /no answer|in time/.test(causes.join()) && SILENT}
            </p>
            <p>
              {holdsUp && `${figures} ${ageOf(holdsUp)}. `}
              <span class="muted">
                Noticed at {new Date(serverTime(since)).toTimeString().slice(0, 8)}:{' '}
                {causes.map(plainCause).join('; ')}.
              </span>
            </p>
          </div>
        );
      })}
    </>
  );
}

function titleOf({ part, services }: Outage, forAll: boolean): string {
  if (part === 'gateway') return `The ${SERVER} is down.`;
  if (part === 'service') return `The ${list(services)} service is down.`;
  if (part === 'token') return `The token is refused by ${list(services)}.`;
  const name = { kafka: 'Kafka', postgres: 'Postgres', keys: 'The key server' }[part];
  return `${name} is down${forAll ? '' : ` for ${list(services)}`}.`;
}
