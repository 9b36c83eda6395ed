// The last release runs under load, today's code refuses to start beside it, and takes over once it is killed.
import { expect, it, onTestFinished } from 'vitest';
import { checkOut, commitOf } from '../compat/support/checkout.js';
import { openLab } from '../compat/support/lab.js';
import { createLedgerTopics, entriesIn, PROGRAM } from '../compat/support/system.js';

const LAST_RELEASE = 'b77b114';
const MAIN = `${PROGRAM}/main.ts`;
const KEYS = Array.from({ length: 50 }, (_, index) => `key-${index}`);

it('handles each message once and in order, through a refused start and a kill', async () => {
  const release = await checkOut(await commitOf(LAST_RELEASE));
  const lab = await openLab();
  onTestFinished(lab.close);
  await createLedgerTopics(lab);
  const env = { DATABASE_URL: await lab.createDatabase() };
  const handled = async () =>
    (await entriesIn(env.DATABASE_URL)).filter(({ key }) => KEYS.includes(key));

  let rounds = 0;
  async function send(count: number) {
    const numbers = Array.from({ length: count }, () => rounds++);
    const messages = numbers.flatMap((n) =>
      KEYS.map((key) => ({ key, value: JSON.stringify({ key, n }) })),
    );
    await lab.producer.send({ topic: 'ledger-in', messages });
  }
  const waitForRounds = (count: number) =>
    lab.waitFor(`${count} rounds`, async () => (await handled()).length >= count * KEYS.length);

  const old = await lab.start(release, MAIN, env);
  await send(10);
  await waitForRounds(1);
  await expect(lab.start('.', MAIN, env)).rejects.toThrow('earlier release');

  // The refusal has left it able to work.
  await send(100);
  await waitForRounds(11);
  await old.stop('SIGKILL');
  expect((await handled()).length).toBeLessThan(rounds * KEYS.length);
  await send(10);
  const current = await lab.start('.', MAIN, env);
  await waitForRounds(rounds);

  const entries = await handled();
  const inOrder = Array.from({ length: rounds }, (_, n) => n);
  for (const key of KEYS) {
    const numbers = entries.filter((it) => it.key === key).map(({ n }) => n);
    expect(numbers, key).toEqual(inOrder);
  }

  // Started again by mistake, it gets no lease.
  await current.stop();
  const again = await lab.start(release, MAIN, env);
  await lab.waitFor('its renewal to fail', () => again.output().includes('assigned'));
});
