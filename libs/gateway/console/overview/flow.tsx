import type { JSX } from 'preact';
import { oldest } from '../model/known.js';
import { countOf, rateOf, type Service } from '../model/service.js';
import { ageOf, figure, rate, short } from '../parts/format.js';
import { colour } from '../parts/palette.js';
import { BOX_HEIGHT, layOutFlow, type Edge } from './flow-layout.js';

export function Flow({ services }: { services: Service[] }): JSX.Element {
  const { width, height, lanes, columns } = layOutFlow(services);
  return (
    <div class="scroll" tabIndex={0}>
      <svg
        class="flow"
        viewBox={`0 -1 ${width} ${height}`}
        style={{ minWidth: `${width * 0.85}px`, maxWidth: `${width * 1.15}px` }}
      >
        {lanes.map(({ topic, x, y }) => (
          <g key={topic} class="lane">
            <line x1={x} x2={width} y1={y} y2={y} />
            <rect x={1} y={y - 13} width={x} height={26} rx={13} />
            <text x={x / 2} y={y + 4}>
              {topic}
            </text>
          </g>
        ))}
        {services.map((service, index) => {
          const { x = 0, width: boxWidth = 0, edges = [] } = columns[index] ?? {};
          const old = oldest<unknown>([service.counts, service.rates]);
          return (
            <g key={service.name} class={service.cutOff ? 'service down' : 'service'}>
              {edges.map((edge) => (
                <Arrow key={edge.kind + edge.topic} service={service.name} edge={edge} />
              ))}
              <rect x={x} width={boxWidth} height={BOX_HEIGHT} rx={9} />
              <circle cx={x + 18} cy={19} r={4.5} fill={colour(index)} />
              <text class="name" x={x + 30} y={24}>
                {service.name}
              </text>
              {old && (
                <text class="age" x={x + boxWidth - 12} y={24} text-anchor="end">
                  {ageOf(old)}
                </text>
              )}
              <text x={x + 14} y={43}>
                {summary(service)}
              </text>
            </g>
          );
        })}
      </svg>
    </div>
  );
}

function Arrow({ service, edge }: { service: string; edge: Edge }): JSX.Element {
  const { kind, topic, label, age, tone, x, y, labelY, ageY } = edge;
  const head =
    kind === 'publishes' ? `M${x} ${y - 2}l-5-10h10z` : `M${x} ${BOX_HEIGHT + 1}l-5 10h10z`;
  const [top, bottom] = kind === 'publishes' ? [BOX_HEIGHT, y - 10] : [BOX_HEIGHT + 10, y];
  return (
    <g
      class={`edge ${tone}`}
      role="img"
      aria-label={`${service} ${kind} ${topic}: ${label}${age ? `, ${age}` : ''}`}
    >
      <line x1={x} x2={x} y1={top} y2={bottom} />
      <path d={head} />
      {kind === 'consumes' && <circle cx={x} cy={y} r={4.5} />}
      <text x={x + 11} y={labelY}>
        {label}
      </text>
      {age && (
        <text class="age" x={x + 11} y={ageY}>
          {age}
        </text>
      )}
    </g>
  );
}

function summary(service: Service): string {
  const [done, waiting] = [rateOf(service), countOf(service, ['waiting'])];
  if (!done && !waiting) return service.cutOff ? 'Not known' : 'Loading…';
  return `${done ? `${rate(done.value)} done · ` : ''}${figure(waiting, short)} waiting`;
}
