import { Command } from 'commander';
import { execa } from 'execa';
import { setTimeout } from 'node:timers/promises';
import { Random } from '../chaos/random.js';
import { supervise } from '../chaos/supervise.js';
import { numberBetween } from '../support/options.js';
import { until } from '../support/until.js';
import { startShop, type Shop } from './shop.js';

const WRITERS = 4;
const CHANGE_EVERY_MS = 20;
const LONGEST_MS = 3_600_000;

const DIGEST = `
  SELECT count(*)::int AS rows, md5(string_agg(concat_ws(' ', sku, name, cents), ',' ORDER BY sku)) AS md5
  FROM product`;

// Rows whose number ends in 0 are never changed, so a price list must have each of them once.
const PRICE_LIST = `
  SELECT count(*)::int AS lines, (count(*) - count(DISTINCT sku))::int AS repeated,
    count(*) FILTER (WHERE sku LIKE '%0')::int AS steady
  FROM price_line`;

const { json, keep, rows, seed, rate } = new Command('npm run test:backfill --')
  .description(
    'Copies a table that is in use, while instances are killed. Exits with 1 unless the copy is equal.',
  )
  .option('--seed <n>', 'decides the changes', numberBetween(0, 2 ** 32), 1)
  .option(
    '--rows <n>',
    'how many the table has at first',
    numberBetween(10_000, 9_000_000),
    1_000_000,
  )
  .option('--rate <n>', "the backfill's pace", numberBetween(1, 1_000_000), 10_000)
  .option('--json <file>', 'also write the report here')
  .option('--keep', 'keep the logs and data of a run that passes, too')
  .parse()
  .opts();

const skuOf = (n: number) => `sku-${String(n).padStart(7, '0')}`;

await supervise({ json, keep }, async (directory) => {
  const shop = await startShop(directory);
  const { catalog, search } = shop.instances;
  await Promise.all(catalog.map((it) => it.start()));
  const fill = `INSERT INTO product SELECT 'sku-' || lpad(n::text, 7, '0'), md5(n::text), n % 10000
    FROM generate_series(1, $1) AS n`;
  await shop.query('catalog', fill, [rows]);
  const live = { isOn: true, place: 0, updates: 0, deletes: 0 };
  const writers = Array.from({ length: WRITERS }, (_, n) =>
    change(shop, live, new Random(seed, `writer ${n}`)),
  );
  await Promise.all(search.map((it) => it.start()));

  const startedAt = performance.now();
  await fetch(`${catalog[0].url}/price-lists/all`, { method: 'POST' });
  const command = shop.waybill('backfill', 'catalog', 'products', '--rate', `${rate}`);
  let isOver = false;
  void command.then(() => (isOver = true));
  const reach = (share: number) =>
    until(
      async () => {
        const [row] = await shop.query(
          'catalog',
          'SELECT done::int, after_key FROM waybill.backfill',
        );
        live.place = Number(row?.after_key?.[0].slice(4) ?? 0);
        return isOver || live.place >= share * rows;
      },
      LONGEST_MS,
      100,
    );

  // Each instance is killed once, and the owner is deployed once. Then memory has time to grow.
  const faults = [
    ...[catalog[0], search[0], catalog[1], search[1]].map((it) => [it, 'SIGKILL'] as const),
    ...catalog.map((it) => [it, 'SIGTERM'] as const),
  ];
  const problems: string[] = [];
  for (const [at, [instance, signal]] of faults.entries()) {
    await reach(0.03 + at * 0.06);
    if (isOver) problems.push(`The backfill was over before ${signal} ${instance.name}`);
    await instance.end(signal);
    await instance.start();
    await until(() => instance.isHealthy(), 120_000, 250);
  }
  const megabytes = { catalog: [], search: [] };
  for (const share of [0.5, 0.6, 0.7, 0.8, 0.9, 0.99]) {
    await reach(share);
    megabytes.catalog.push(await largest(catalog));
    megabytes.search.push(await largest(search));
  }
  const { exitCode } = await command;
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  // The command's own claim, which the later comparison would not test.
  const steady = `SELECT count(*)::int FROM product WHERE sku LIKE '%0'`;
  const [{ count: copied }] = await shop.query('search', steady);
  live.isOn = false;
  await Promise.all(writers);

  await shop.waybill('backfill', 'catalog', 'products', '--watch');
  await until(
    async () => (await shop.query('catalog', 'SELECT FROM waybill.job LIMIT 1')).length === 0,
    LONGEST_MS,
  );
  await shop.waybill('backfill', 'catalog', 'products', '--watch');
  const [[source], [copy]] = await Promise.all([
    shop.query('catalog', DIGEST),
    shop.query('search', DIGEST),
  ]);
  const [list] = await shop.query('catalog', PRICE_LIST);
  const tenth = Math.floor(rows / 10);
  if (exitCode !== 0) problems.push(`The command exited with ${exitCode}`);
  if (copied !== tenth)
    problems.push(`When it ended, the copy had ${copied} of ${tenth} steady rows`);
  if (source.md5 !== copy.md5)
    problems.push(`The copy differs: ${copy.rows} rows against ${source.rows}`);
  if (list.repeated > 0 || list.steady !== tenth)
    problems.push(`The price list is wrong: ${JSON.stringify(list)}`);
  problems.push(...[...catalog, ...search].flatMap((it) => it.crashes));

  const { updates, deletes } = live;
  const report = {
    seed,
    rows: source.rows,
    updates,
    deletes,
    seconds,
    priceLines: list.lines,
    megabytes,
  };
  console.log(report);
  console.log(
    problems.join('\n') || 'The copy equals the source, and the price list has each line once.',
  );
  return { ...report, problems };
});

/** Half of the changes aim at the rows that the backfill is about to lock. */
async function change({ instances }: Shop, live, random: Random) {
  while (live.isOn) {
    const near = live.place + random.below(1500);
    const n = random.chance(0.5) ? near : random.below(rows);
    const sku = skuOf(n % 10 === 0 ? n + 1 : n);
    const { url } = random.pick(instances.catalog);
    const isDelete = random.chance(0.3);
    const body = JSON.stringify({ sku, name: `change ${live.updates}`, cents: n });
    const request = isDelete
      ? fetch(`${url}/products/${sku}`, { method: 'DELETE' })
      : fetch(`${url}/products`, {
          method: 'PUT',
          body,
          headers: { 'content-type': 'application/json' },
        });
    const response = await request.catch(() => undefined);
    await response?.text().catch(() => undefined);
    if (response?.ok) live[isDelete ? 'deletes' : 'updates']++;
    await setTimeout(CHANGE_EVERY_MS);
  }
}

/** The resident memory of the largest instance. */
async function largest(instances: Shop['instances']['catalog']) {
  const { stdout } = await execa('ps', ['-o', 'rss=', '-p', instances.map((it) => it.pid).join()]);
  return Math.round(Math.max(...stdout.trim().split(/\s+/).map(Number)) / 1024);
}
