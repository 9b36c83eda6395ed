import { Command, Option } from 'commander';
import { COMMON_FAULTS } from '../chaos/faults.js';
import { planFaults } from '../chaos/plan.js';
import { SABOTAGE } from '../chaos/sabotage.js';
import { supervise } from '../chaos/supervise.js';
import { startSystem, type Deployment, type System } from '../chaos/system.js';
import { Timeline } from '../chaos/timeline.js';
import { numberBetween } from '../support/options.js';
import { until } from '../support/until.js';
import { audit } from './audit.js';
import { MONEY, Shoppers, STOCK } from './shoppers.js';

const TIMEOUT_MS = 60_000;
/** Longer than the checkout's timeout, and than any that a fault can leave running. */
const STALLED_MS = 90_000;
const LONGEST_DRAIN_MS = 900_000;

const main = (name: string) => `./test/checkout/services/${name}.ts`;

const SHOP: Deployment = {
  services: {
    stock: { main: main('stock') },
    orders: { main: main('orders'), env: { CHECKOUT_TIMEOUT: `${TIMEOUT_MS}ms` } },
    payments: { main: main('payments'), env: { REVIEW_MS: `${TIMEOUT_MS - 2000}` } },
  },
  instances: 2,
  fenced: 'orders',
  input: {
    topic: 'placed-orders',
    aborted: (n) => {
      const lines = [{ sku: 'article-0', quantity: 1 }];
      return { id: `aborted-${n}`, customer: 'customer-0', cents: 1, lines };
    },
  },
  innerTopics: ['stock-commands', 'stock-answers', 'payment-commands', 'payments'],
};

const { json, keep, seed, orders, seconds, faults, sabotage } = new Command(
  'npm run test:checkout --',
)
  .description(
    'Runs a checkout across three services under faults. Exits with 1 unless stock and money add up.',
  )
  .option('--seed <n>', 'decides the faults and the orders', numberBetween(0, 2 ** 32), 1)
  .option('--orders <n>', 'how many to place', numberBetween(1, 1_000_000), 10_000)
  .option('--seconds <s>', 'how long the plan of faults is', numberBetween(10, 3600), 120)
  .option('--json <file>', 'also write the report here')
  .option('--keep', 'keep the logs and data of a run that passes, too')
  .addOption(
    new Option('--faults <kinds...>', 'only these, in place of every kind').choices(
      Object.keys(COMMON_FAULTS),
    ),
  )
  .addOption(new Option('--sabotage <what>', 'remove a safeguard').choices(Object.keys(SABOTAGE)))
  .parse()
  .opts();

await supervise({ json, keep }, async (directory) => {
  const system = await startSystem(SHOP, Shoppers, directory, seed);
  const fill = 'INSERT INTO account SELECT * FROM unnest($1::text[], $2::int[])';
  await system.query('stock', fill, [[...STOCK.keys()], [...STOCK.values()]]);
  await system.query('payments', fill, [[...MONEY.keys()], [...MONEY.values()]]);
  const removal = SABOTAGE[sabotage as keyof typeof SABOTAGE];
  if (removal) for (const service of system.services) await system.query(service, removal.sql);

  const timeline = new Timeline(system);
  const plan = planFaults(seed, seconds, faults ?? removal?.faults ?? Object.keys(COMMON_FAULTS));
  // On a slow machine the faults take longer, and the orders must last until the last of them.
  let isOver = false;
  const progress = () =>
    isOver
      ? 1
      : Math.min(timeline.now() / seconds, (timeline.faults.length + 1) / (plan.flat().length + 2));
  const sending = system.load.run(orders, progress);
  await timeline.inject(COMMON_FAULTS, plan, seed);
  isOver = true;
  await timeline.settle(sending);

  const { figures, problems } = await finalAudit(system);
  problems.push(...timeline.crashes(), ...system.wrongs);
  const report = {
    seed,
    orders,
    faults: timeline.faults.length,
    ...figures,
    seconds: Math.round(timeline.now()),
  };
  console.table(report);
  console.log(problems.join('\n') || 'Stock and money add up.');
  return { ...report, problems };
});

/** Audits until all is well, or nothing changes any more. */
async function finalAudit(system: System<Shoppers>) {
  let last = { result: await audit(system), at: performance.now() };
  const isFinal = async () => {
    const result = await audit(system);
    if (JSON.stringify(result) !== JSON.stringify(last.result))
      last = { result, at: performance.now() };
    // Twice the same, since the three databases are not read at one moment.
    else if (result.problems.length === 0) return true;
    return performance.now() - last.at > STALLED_MS;
  };
  await until(isFinal, LONGEST_DRAIN_MS, 3000);
  return last.result;
}
