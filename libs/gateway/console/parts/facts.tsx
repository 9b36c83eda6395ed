import { Fragment, type ComponentChildren, type JSX } from 'preact';

/** Named values, less those that are empty. */
export function Facts({ of: facts }: { of: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl>
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt class="muted">{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
