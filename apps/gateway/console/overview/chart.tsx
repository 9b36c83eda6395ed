import type { HistoryPoint, Overview } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { ByService } from '../data/live.js';
import { colour } from '../parts/palette.js';
import { Card } from '../parts/parts.js';

const HEIGHT = 150;
const LEAST_SECONDS = 60;
// A canvas cannot follow the style sheet, so these read on both the light and the dark ground.
const AXIS: uPlot.Axis = {
  stroke: '#808798',
  font: '11px Helvetica, Arial, sans-serif',
  grid: { stroke: '#80879826', width: 1 },
  ticks: { show: false },
};

interface Props {
  title: string;
  field: Exclude<keyof HistoryPoint, 'time'>;
  format: (value: number) => string;
  overviews: ByService<Overview>;
}

export function Chart({ title, field, format, overviews }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const services = overviews.map(({ service }) => service);

  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const chart = new uPlot(options(services, format, element.clientWidth), [[]], element);
    const resizer = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    resizer.observe(element);
    plot.current = chart;
    return () => {
      resizer.disconnect();
      chart.destroy();
    };
  }, [services.join()]);

  useEffect(() => {
    const histories = overviews.map(({ data }) => data?.history ?? []);
    plot.current?.setData(align(histories, field));
  }, [overviews]);

  return (
    <Card title={title}>
      <div ref={box} class="chart" />
    </Card>
  );
}

/** One row of times, and a row of values for each service, with gaps where it has none. */
function align(histories: HistoryPoint[][], field: Props['field']): uPlot.AlignedData {
  const times = [...new Set(histories.flat().map(({ time }) => time))].sort((a, b) => a - b);
  const rows = histories.map((history) => {
    const values = new Map(history.map((point) => [point.time, point[field]]));
    return times.map((time) => values.get(time) ?? null);
  });
  return [times, ...rows];
}

function options(services: string[], format: Props['format'], width: number): uPlot.Options {
  const clock = (seconds: number): string => new Date(seconds * 1000).toTimeString().slice(0, 8);
  // Away from the cursor, the legend shows the latest values.
  const shown: uPlot.Series.Value = (chart, value, series, index) => {
    const latest = [...(chart.data[series] ?? [])].findLast((it) => it !== null);
    const chosen = index === null ? latest : (value as number | null);
    return chosen == null ? '–' : format(chosen);
  };
  return {
    width,
    height: HEIGHT,
    padding: [8, 26, 0, 0],
    cursor: { y: false, drag: { x: false }, sync: { key: 'history' } },
    scales: {
      x: { range: (_, min, max) => [Math.min(min, max - LEAST_SECONDS), max] },
      y: { range: (_, __, max) => [0, Math.max(4, max * 1.1)] },
    },
    axes: [
      { ...AXIS, size: 26, space: 80, values: (_, ticks) => ticks.map(clock) },
      { ...AXIS, size: 52, values: (_, ticks) => ticks.map(format) },
    ],
    series: [
      {},
      ...services.map((label, index) => ({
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
