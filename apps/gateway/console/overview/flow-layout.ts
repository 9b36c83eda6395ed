import type { Overview } from '@app/platform/ops/api';
import type { ByService } from '../data/live.js';
import { rate, short } from '../parts/format.js';

export const BOX_HEIGHT = 56;
const LANE_GAP = 58;
const EDGE_GAP = 26;
const LABEL_WIDTH = 136;
const COLUMN_GAP = 20;
const CHARACTER_WIDTH = 8.5;

export interface Edge {
  kind: 'publishes' | 'consumes';
  topic: string;
  label: string;
  tone: 'idle' | 'busy' | 'behind';
  x: number;
  y: number;
  labelY: number;
}

export interface FlowLayout {
  width: number;
  height: number;
  lanes: { topic: string; x: number; y: number }[];
  columns: { x: number; width: number; edges: Edge[] }[];
}

type Link = Omit<Edge, 'x' | 'y' | 'labelY'>;

/**
 * Services stand in a row, and each topic is a lane beneath them. Unlike a general graph layout
 * this has no trouble with cycles, and holds still as the figures change. A service's deepest edge
 * is its leftmost, so that no edge runs through a label.
 */
export function layOutFlow(overviews: ByService<Overview>): FlowLayout {
  const links = overviews.map(({ data, error }) => (data ? linksOf(data, !error) : []));
  const topics = [...new Set(links.flat().map(({ topic }) => topic))];
  const laneY = (topic: string): number => BOX_HEIGHT + LANE_GAP * (topics.indexOf(topic) + 1);
  const left = 28 + CHARACTER_WIDTH * Math.max(0, ...topics.map(({ length }) => length));

  let end = left;
  const columns = overviews.map(({ service }, index) => {
    const own = (links[index] ?? []).toSorted((a, b) => laneY(b.topic) - laneY(a.topic));
    const x = end + COLUMN_GAP;
    const edges = own.map((link, place): Edge => {
      const y = laneY(link.topic);
      const shared = own[place + 1]?.topic === link.topic;
      return { ...link, x: x + EDGE_GAP * (place + 1), y, labelY: shared ? y + 17 : y - 9 };
    });
    const width = Math.max(
      EDGE_GAP * own.length + LABEL_WIDTH,
      44 + CHARACTER_WIDTH * service.length,
      190,
    );
    end = x + width;
    return { x, width, edges };
  });
  return {
    width: end + 1,
    height: BOX_HEIGHT + LANE_GAP * topics.length + 24,
    lanes: topics.map((topic) => ({ topic, x: left, y: laneY(topic) })),
    columns,
  };
}

function linksOf({ publishes, consumes }: Overview, current: boolean): Link[] {
  const link = (
    kind: Link['kind'],
    topic: string,
    perSecond: number,
    held: number | null,
  ): Link => {
    if (!current) return { kind, topic, label: '?', tone: 'idle' };
    const name = kind === 'publishes' ? 'outbox' : 'lag';
    const label = `${rate(perSecond)} · ${name} ${held === null ? '?' : short(held)}`;
    // A few seconds' worth is work in transit, not a queue.
    const behind = held === null || held > Math.max(10, 5 * perSecond);
    return { kind, topic, label, tone: behind ? 'behind' : perSecond > 0 ? 'busy' : 'idle' };
  };
  return [
    ...publishes.map((it) => link('publishes', it.kafkaName ?? it.topic, it.rate, it.waiting)),
    ...consumes.map((it) => link('consumes', it.kafkaName ?? it.topic, it.rate, it.lag)),
  ];
}
