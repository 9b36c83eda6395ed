// Kafka in, a row updated, Kafka out: from the first send until the last output is on its topic.
import type { Entrant, Row } from '../harness/race.js';
import { forward, type Setup } from './forwarding.js';
import { nameOf } from './queues.js';

const unit = 'messages/s';

const waybill = (setup: Setup = {}, name = 'waybill'): Entrant => ({
  name,
  run: (lab) => forward(lab, 'waybill', { handler: 'forward', ...setup }),
});

const stockNest = (concurrency: number, setup: Setup = {}, name = 'stock Nest'): Entrant => ({
  name: nameOf(name, { concurrency }),
  peer: true,
  run: (lab) => forward(lab, 'stock-nest', { concurrency, ...setup }),
});

const restate = (settings: Setup): Entrant => ({
  name: nameOf('Restate', settings),
  peer: true,
  run: (lab) => forward(lab, 'restate', settings),
});

const stock = [stockNest(20), stockNest(100)];
const equal = [20, 100].map((it) => stockNest(it, { withOutbox: true }, 'Nest with an outbox'));
const single = waybill({}, 'waybill without faults');
const batch = waybill({ handler: 'forwardBatch' });
const shared = waybill({ commit: 'shared' });
const faulty = waybill({ faults: 'some' });
const io = { messages: 5000, partitions: 12, waitMs: 20 };

export const pipeline: Row[] = [
  { name: 'pipeline', unit, target: 5, waybill: batch, baseline: stock },
  {
    name: 'pipeline-gzip',
    unit,
    waybill: batch,
    baseline: [
      waybill(
        { handler: 'forwardBatch', env: { KAFKA_COMPRESSION: 'none' } },
        'waybill, uncompressed',
      ),
    ],
  },
  { name: 'pipeline-single', unit, target: 1.1, waybill: single, baseline: stock },
  { name: 'pipeline-shared', unit, target: 1.6, waybill: shared, baseline: stock },
  { name: 'pipeline-equal', unit, target: 1.1, waybill: single, baseline: equal },
  { name: 'pipeline-io', unit, target: 3, waybill: waybill(io), baseline: [stockNest(12, io)] },
  {
    name: 'pipeline-restate',
    unit,
    target: 3,
    waybill: single,
    baseline: [restate({ invocations: 24_000 }), restate({ invocations: 100 })],
  },
  { name: 'pipeline-faulty', unit, target: 0.9, waybill: faulty, baseline: [single] },
  {
    name: 'pipeline-faulty-stock',
    unit,
    waybill: faulty,
    baseline: [stockNest(100, { faults: 'some' })],
  },
];
