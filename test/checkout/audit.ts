// Compares the three databases with the orders that were placed. It imports nothing of the library.
import type { System } from '../chaos/system.js';
import { MONEY, STOCK, type Shoppers } from './shoppers.js';

const OUTCOMES = ['paid', 'out of stock', 'declined', 'timed out'];

const LEFT = `
  SELECT (SELECT count(*)::int FROM waybill.job) + (SELECT count(*)::int FROM waybill.delayed_job) - held AS jobs,
    (SELECT count(*)::int FROM waybill.dead_job) AS dead, held
  FROM (SELECT count(*)::int AS held FROM waybill.job WHERE refused IS NOT NULL) AS invalid`;

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** The figures as they stand, and what is wrong with them if the run is over. */
export async function audit({ load, services, query }: System<Shoppers>) {
  const problems: string[] = [];
  const expect = (what: string, found: unknown, wanted: unknown) => {
    if (found !== wanted) problems.push(`${what}: ${String(found)}, and not ${String(wanted)}`);
  };

  const rows = await query(
    'orders',
    'SELECT group_key AS id, status, state::json FROM waybill.process',
  );
  const ended = new Map(rows.filter((it) => it.status === 'ended').map((it) => [it.id, it.state]));
  const withOutcome = (outcome: string) =>
    load.orders.filter(({ id }) => ended.get(id)?.outcome === outcome);
  const outcomes = Object.fromEntries(OUTCOMES.map((it) => [it, withOutcome(it).length]));
  expect('Processes', rows.length, load.orders.length);
  expect('Orders with an outcome', sum(Object.values(outcomes)), load.orders.length);
  const [counted] = await query('orders', 'SELECT sum(running)::int FROM waybill.process_count');
  expect('Processes counted as running', counted.sum, 0);

  const paid = withOutcome('paid');
  const cents = sum(paid.map((order) => order.cents));
  const [sales] = await query(
    'orders',
    'SELECT count(*)::int, coalesce(sum(cents), 0)::float8 AS cents FROM sale',
  );
  expect('Sales', sales.count, paid.length);
  expect('Cents in the sales', sales.cents, cents);

  /** Each account has lost just what the paid orders took from it. */
  async function checkAccounts(
    service: string,
    initial: Map<string, number>,
    taken: [string, number][],
  ) {
    const wanted = new Map(initial);
    for (const [id, amount] of taken) wanted.set(id, wanted.get(id)! - amount);
    const accounts = await query(service, 'SELECT * FROM account');
    const wrong = accounts.filter(({ id, balance }) => balance !== wanted.get(id) || balance < 0);
    expect(`Accounts of ${service} that do not add up`, wrong.length, 0);
    return {
      asked: sum(accounts.map((it) => it.asked)),
      returned: sum(accounts.map((it) => it.returned)),
    };
  }
  const sold = paid.flatMap(({ lines }) =>
    lines.map((it): [string, number] => [it.sku, it.quantity]),
  );
  const stock = await checkAccounts('stock', STOCK, sold);
  const money = await checkAccounts(
    'payments',
    MONEY,
    paid.map((it) => [it.customer, it.cents]),
  );

  // Without these, the accounts could add up while a request is still on its way.
  const reserved = load.orders.filter(
    ({ id, lines }) => ended.get(id)?.reserved.length === lines.length,
  );
  expect('Requests for stock', stock.asked, sum(load.orders.map(({ lines }) => lines.length)));
  expect('Requests to charge', money.asked, reserved.length);
  for (const service of services) {
    const [{ jobs, dead, held }] = await query(service, LEFT);
    expect(`Jobs left in ${service}`, jobs, 0);
    expect(`Dead letters in ${service}`, dead, 0);
    expect(`Invalid messages in ${service}`, held, service === 'orders' ? load.poisons : 0);
  }

  const units = sum(sold.map(([, quantity]) => quantity));
  const figures = { ...outcomes, releases: stock.returned, refunds: money.returned, units, cents };
  return { figures, problems };
}
