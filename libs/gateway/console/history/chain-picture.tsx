import type { TimelineEntry } from '@app/platform/tooling/history';
import type { JSX } from 'preact';
import type { Chain } from './chain.js';
import { useColours } from './parts.js';
import { between, OUTCOMES, outcomeOf } from './words.js';

const BOX = { width: 176, height: 42 };
const GUTTER = 20;
const LANE = BOX.width + GUTTER;
const ROW = 56;
const HEADING = 30;
/** How many characters fit a box. */
const FITS = 22;

interface Point {
  x: number;
  y: number;
}

/** A lane for each service and a row for each job, so that no arrow has to cross a box. */
export function ChainPicture(props: { chain: Chain; linkOf: (id: string) => string }): JSX.Element {
  const { links, focus } = props.chain;
  const colourOf = useColours();
  const lanes = [...new Set(links.map(({ entry }) => entry.service))];
  const corners = links.map(({ entry }, row) => ({
    x: GUTTER + lanes.indexOf(entry.service) * LANE,
    y: HEADING + row * ROW,
  }));
  const [width, height] = [lanes.length * LANE + GUTTER / 2, HEADING + links.length * ROW - 6];
  const start = links[0]?.entry as TimelineEntry;
  return (
    <div class="scroll" tabIndex={0} role="group" aria-label="Chain">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ minWidth: width * 0.85, maxWidth: width * 1.1 }}
      >
        <marker
          id="head"
          viewBox="0 0 8 8"
          refX={7}
          refY={4}
          markerWidth={5}
          markerHeight={5}
          orient="auto"
        >
          <path d="M0 0l8 4l-8 4z" />
        </marker>
        {lanes.map((service, lane) => (
          <g key={service} class="column" transform={`translate(${GUTTER + lane * LANE})`}>
            <rect x={-5} width={BOX.width + 10} height={height} rx={10} />
            <circle cx={10} cy={15} r={4.5} fill={colourOf(service)} />
            <text x={22} y={20}>
              {fit(service)}
            </text>
          </g>
        ))}
        {links.map(({ entry, parent }, row) => {
          const corner = corners[row] as Point;
          const cause = links[parent ?? -1]?.entry;
          const from = corners[parent ?? -1];
          const isNewKey = entry.group !== cause?.group;
          const detail = isNewKey
            ? entry.group
            : `+${between(start.arrived ?? start.at, entry.at)}`;
          const outcome = outcomeOf(entry);
          return (
            <g key={entry.id}>
              {from && (
                <path class={entry.among ? 'arrow batch' : 'arrow'} d={route(from, corner)} />
              )}
              <a
                href={props.linkOf(entry.id)}
                aria-label={`${entry.type} in ${entry.service}: ${outcome}`}
                aria-current={row === focus || undefined}
              >
                <title>{`${entry.type}\n${entry.group}`}</title>
                <rect {...corner} {...BOX} rx={8} />
                <text class="type" x={corner.x + 10} y={corner.y + 17}>
                  {fit(entry.type)}
                </text>
                <text x={corner.x + 10} y={corner.y + 33}>
                  <tspan class={OUTCOMES[entry.outcome][0]}>{outcome}</tspan>
                  {` · ${fit(detail, FITS - 2 - outcome.length)}`}
                </text>
              </a>
            </g>
          );
        })}
      </svg>
    </div>
  );
}

/** To the top of a box in the next row, and else down the gutter to its side. */
function route(from: Point, to: Point): string {
  const [middle, centre] = [BOX.height / 2, BOX.width / 2];
  const side = `M${from.x + (to.x > from.x ? BOX.width : 0)} ${from.y + middle}`;
  if (to.y - from.y > ROW) return `${side}H${to.x - GUTTER * 0.7}V${to.y + middle}H${to.x}`;
  if (to.x === from.x) return `M${from.x + centre} ${from.y + BOX.height}V${to.y}`;
  return `${side}H${to.x + centre}V${to.y}`;
}

function fit(text: string, length = FITS): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}
