import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Service } from '../model/service.js';
import { plural } from '../parts/format.js';
import { colour } from '../parts/palette.js';
import { Age, Swatch } from '../parts/parts.js';

export function Origins({ service: { name, ownership } }: { service: Service }): JSX.Element {
  const { instances = [], owners = Array<null>(100).fill(null) } = ownership?.value ?? {};
  const colourOf = useStableColours(instances);
  const owned = (instance: string | null): number => owners.filter((it) => it === instance).length;
  const unowned = ownership ? owned(null) : 0;
  return (
    <section class={ownership?.old ? 'origins old' : 'origins'} aria-label={`Origins of ${name}`}>
      <h3>
        {name}
        <span class="muted">{ownership ? plural(instances.length, 'instance') : 'not known'}</span>
        <Age of={ownership} />
        {unowned > 0 && <span class="badge retrying">{unowned} without an owner</span>}
      </h3>
      <div class="grid" aria-hidden="true">
        {owners.map((owner, origin) => (
          <i
            key={origin}
            title={`Origin ${origin}: ${owner ?? 'no owner'}`}
            style={{ background: owner === null ? '' : colourOf(owner) }}
          />
        ))}
      </div>
      <ul>
        {instances.map((instance) => (
          <li key={instance}>
            <Swatch colour={colourOf(instance)} />
            {instance} <strong>{owned(instance)}</strong>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** An instance keeps its colour while it lives, so that only the origins that move change theirs. */
function useStableColours(instances: string[]): (instance: string) => string {
  const { current: places } = useRef(new Map<string, number>());
  for (const instance of instances.filter((it) => !places.has(it))) {
    const taken = new Set(places.values());
    let place = 0;
    while (taken.has(place)) place++;
    places.set(instance, place);
  }
  for (const instance of places.keys()) if (!instances.includes(instance)) places.delete(instance);
  return (instance) => colour(places.get(instance) ?? 0);
}
