import { oldest } from '../model/known.js';
import type { Link, Service } from '../model/service.js';
import { ageOf, figure, rate, short } from '../parts/format.js';

export const BOX_HEIGHT = 56;
const LANE_GAP = 74;
const EDGE_GAP = 26;
const LABEL_WIDTH = 136;
const COLUMN_GAP = 20;
const CHARACTER_WIDTH = 8.5;

export interface Edge {
  kind: Link['kind'];
  topic: string;
  label: string;
  /** Set if a figure in the label is old. */
  age: string | undefined;
  tone: 'idle' | 'busy' | 'behind';
  x: number;
  y: number;
  labelY: number;
  ageY: number;
}

interface FlowLayout {
  width: number;
  height: number;
  lanes: { topic: string; x: number; y: number }[];
  columns: { x: number; width: number; edges: Edge[] }[];
}

/**
 * Services stand in a row, and each topic is a lane beneath them. Unlike a general graph layout
 * this has no trouble with cycles, and holds still as the figures change. A service's deepest edge
 * is its leftmost, so that no edge runs through a label.
 */
export function layOutFlow(services: Service[]): FlowLayout {
  const links = services.map((service) => service.links ?? []);
  const topics = [...new Set(links.flat().map(({ topic }) => topic))];
  const laneY = (topic: string): number => BOX_HEIGHT + LANE_GAP * (topics.indexOf(topic) + 1);
  const left = 28 + CHARACTER_WIDTH * Math.max(0, ...topics.map(({ length }) => length));

  let end = left;
  const columns = services.map(({ name }, index) => {
    const own = (links[index] ?? []).toSorted((a, b) => laneY(b.topic) - laneY(a.topic));
    const x = end + COLUMN_GAP;
    const edges = own.map((link, place): Edge => {
      const y = laneY(link.topic);
      const shared = own[place + 1]?.topic === link.topic;
      const text = shared ? { labelY: y + 17, ageY: y + 30 } : { labelY: y - 9, ageY: y - 22 };
      return { ...describe(link), x: x + EDGE_GAP * (place + 1), y, ...text };
    });
    const width = Math.max(
      EDGE_GAP * own.length + LABEL_WIDTH,
      110 + CHARACTER_WIDTH * name.length,
      190,
    );
    end = x + width;
    return { x, width, edges };
  });
  return {
    width: end + 1,
    height: BOX_HEIGHT + LANE_GAP * topics.length + 36,
    lanes: topics.map((topic) => ({ topic, x: left, y: laneY(topic) })),
    columns,
  };
}

function describe(link: Link): Omit<Edge, 'x' | 'y' | 'labelY' | 'ageY'> {
  const { kind, topic, held } = link;
  const name = kind === 'publishes' ? 'outbox' : 'lag';
  const label = `${link.rate ? `${rate(link.rate.value)} · ` : ''}${name} ${figure(held, short)}`;
  const old = oldest([link.rate, held]);
  const perSecond = link.rate?.value ?? 0;
  // A few seconds' worth is work in transit, not a queue.
  const behind = !held || held.value > Math.max(10, 5 * perSecond);
  const tone = behind ? 'behind' : perSecond > 0 && !old ? 'busy' : 'idle';
  return { kind, topic, label, age: old && ageOf(old), tone };
}
