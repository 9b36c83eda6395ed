import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { useSystem } from '../data/system.js';
import { isCurrent, seriesOf, type Field } from '../model/series.js';
import { colour } from '../parts/palette.js';
import { Card } from '../parts/parts.js';

const HEIGHT = 150;
const LEAST_SECONDS = 60;
const AXIS: uPlot.Axis = {
  // A canvas does not follow the style sheet by itself.
  stroke: ({ root }) => getComputedStyle(root).color,
  grid: { stroke: '#80879826', width: 1 },
  ticks: { show: false },
};

interface Props {
  title: string;
  field: Field;
  format: (value: number) => string;
}

export function Chart({ title, field, format }: Props): JSX.Element {
  const { services, now } = useSystem();
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const names = services.map(({ name }) => name);
  const current = useRef<boolean[]>([]);
  current.current = services.map((service) => isCurrent(service, field));

  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const chosen = options(names, format, (index) => current.current[index] ?? false);
    const chart = new uPlot({ ...chosen, width: element.clientWidth }, [[]], element);
    const resizer = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    resizer.observe(element);
    plot.current = chart;
    return () => {
      resizer.disconnect();
      chart.destroy();
    };
  }, [names.join()]);

  useEffect(
    () => plot.current?.setData(seriesOf(services, field, now)),
    [names.join(), current.current.join(), Math.floor(now / 1000)],
  );

  return (
    <Card title={title}>
      <div ref={box} class="chart" />
    </Card>
  );
}

function options(
  names: string[],
  format: Props['format'],
  endHolds: (service: number) => boolean,
): Omit<uPlot.Options, 'width'> {
  const axis = { ...AXIS, font: `11px ${getComputedStyle(document.body).fontFamily}` };
  const clock = (seconds: number): string => new Date(seconds * 1000).toTimeString().slice(0, 8);
  // Away from the cursor, the legend shows the latest values.
  const shown: uPlot.Series.Value = (chart, value, series, index) => {
    const row = endHolds(series - 1) ? [...(chart.data[series] ?? [])] : [];
    const chosen = index === null ? row.findLast((it) => it !== null) : (value as number | null);
    return chosen == null ? '–' : format(chosen);
  };
  return {
    height: HEIGHT,
    padding: [8, 26, 0, 0],
    cursor: { y: false, drag: { x: false }, sync: { key: 'history' } },
    scales: {
      x: { range: (_, min, max) => [Math.min(min, max - LEAST_SECONDS), max] },
      y: { range: (_, __, max) => [0, Math.max(4, max * 1.1)] },
    },
    axes: [
      { ...axis, size: 26, space: 80, values: (_, ticks) => ticks.map(clock) },
      { ...axis, size: 52, values: (_, ticks) => ticks.map(format) },
    ],
    series: [
      {},
      ...names.map((label, index) => ({
        label,
        stroke: colour(index),
        fill: `${colour(index)}14`,
        width: 1.75,
        points: { show: false },
        value: shown,
      })),
    ],
  };
}
