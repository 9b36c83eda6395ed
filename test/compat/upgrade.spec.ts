// Today's code starts on what each release left in its databases.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { processTests } from './processes.js';
import { timerTests } from './timers.js';
import { restore } from './support/dump.js';
import { call, openLab, query, type Lab } from './support/lab.js';
import { readJson, readText, releases } from './support/releases.js';
import {
  earlyPositionsIn,
  entriesIn,
  jobsOf,
  PROGRAM,
  readTransport,
  reportAt,
} from './support/system.js';
import { upgrade } from './support/upgrade.js';

const HOUR_MS = 3600_000;

describe.each(releases())('on the databases of release $name', ({ folder }) => {
  let lab: Lab;
  let system: Awaited<ReturnType<typeof upgrade>>;
  let ledger, gateway;
  const stored = readJson(folder, 'stored.json');

  beforeAll(async () => {
    lab = await openLab(process.env.POSTGRES_URL);
    system = await upgrade(lab, folder);
    ({ ledger, gateway } = system.apps);
  });

  afterAll(() => lab?.close());

  const entries = async (key: string) =>
    (await entriesIn(system.databases.ledger!)).filter((it) => it.key === key);
  const ran = async (key: string) =>
    (await entries(key)).map(({ job, payload }) => ({ id: job, item: JSON.parse(payload) }));
  const placed = (key: string) =>
    stored.placed.filter(({ item }) => item.key === key).map(({ id, item }) => ({ id, item }));
  const storedJob = (group: string, state: string) =>
    stored.jobs.find((it) => it.group === group && it.state === state);
  const act = (action: string, { id }) => call(`${ledger.url}/ops/actions/${action}`, { id });
  const numbers = async (key: string) => (await entries(key)).map(({ n }) => n);

  test.each(['waiting', 'retrying', 'postponed', 'delayed', 'long-'.repeat(60)])(
    'the jobs of the group %s run once and in order',
    async (key) => {
      expect(placed(key)).toHaveLength(3);
      await expect.poll(() => ran(key)).toEqual(placed(key));
    },
  );

  test('a retry counts on from the attempts that were used', async () => {
    const attempts = async () => (await entries('retrying')).map((it) => it.attempt);
    await expect.poll(attempts).toEqual([2, 1, 1]);
  });

  test('a stored message keeps its source', async () => {
    const sources = async () =>
      (await entries('message-retrying')).map((it) => JSON.parse(it.source));
    const expected = stored.messages.flatMap(({ key, headers }, offset) =>
      key === 'message-retrying' ? [['ledger-in', 0, String(offset), headers]] : [],
    );
    await expect.poll(sources).toEqual(expected);
  });

  test('the ticks that were missed become one', async () => {
    const first = (Math.floor(system.lastTick / HOUR_MS) + 1) * HOUR_MS;
    const missed = async () =>
      (await ran('hourly'))
        .map(({ item }) => Date.parse(item.at))
        // The clock may strike during the test, or may have during the recording.
        .filter(
          (tick) =>
            tick >= first && tick <= Date.parse(stored.dumpedAt) + system.shiftMs + 3 * HOUR_MS,
        );
    await expect.poll(missed).toEqual([first]);
  });

  test('each outbox row is sent with its topic, key, value and headers', async () => {
    const consumer = lab.kafka.consumer({ groupId: 'witness', maxWaitTimeInMs: 100 });
    const sent: any[] = [];
    await consumer.subscribe({ topic: 'ledger-out', fromBeginning: true });
    await consumer.run({
      eachMessage: async ({ message: { key, value, headers } }) => {
        const texts = Object.entries(headers!).map(([name, it]) => [name, String(it)]);
        sent.push({
          key: String(key),
          value: value && String(value),
          headers: Object.fromEntries(texts),
        });
      },
    });
    const expected = stored.unsent.map(({ id, to, item }) => ({
      key: item.key,
      value: to === 'tombstone' ? null : JSON.stringify(item),
      headers: {
        ce_specversion: '1.0',
        ce_id: id,
        ce_source: 'ledger',
        ce_type: 'ledger-out',
        ce_time: new Date(
          Date.parse(stored.jobs.find((it) => it.id === id).since) + system.shiftMs,
        ).toISOString(),
        'content-type': 'application/json',
      },
    }));
    const byKey = (list: any[]) => list.toSorted((a, b) => a.key.localeCompare(b.key));
    try {
      await expect.poll(() => sent.length).toBeGreaterThanOrEqual(expected.length);
    } finally {
      await consumer.disconnect();
    }
    expect(byKey(sent)).toMatchObject(byKey(expected));
  });

  test('a repeat of each stored message is dropped, with or without a ce_id', async () => {
    // It follows the repeats in their partition and their groups.
    const keys = ['read-with-id', 'read-with-source', 'read-without-id', 'message-retrying'];
    const messages = keys.map((key) => ({
      partition: 0,
      key,
      value: JSON.stringify({ key, n: 4 }),
    }));
    await lab.producer.send({ topic: 'ledger-in', messages });
    for (const key of keys) {
      await expect.poll(async () => (await entries(key)).at(-1)?.n).toBe(4);
      expect(await numbers(key), key).toEqual([1, 2, 3, 4]);
    }
    expect(await jobsOf(ledger, { group: 'message-invalid' })).toHaveLength(1);
  });

  test('a blocked job holds its group until it is retried', async () => {
    const { id, error, attempts } = storedJob('blocked', 'blocked');
    const blocked = await jobsOf(ledger, { state: 'blocked', group: 'blocked' });
    expect(blocked).toMatchObject([{ id, error, attempts }]);
    expect(await ran('blocked')).toEqual([]);
    await act('retry', { id });
    await expect.poll(() => ran('blocked')).toEqual(placed('blocked'));
  });

  test('dead letters are whole, and can be replayed', async () => {
    const [dead, invalid] = [storedJob('dead', 'dead'), storedJob('message-invalid', 'dead')];
    expect(await call(`${ledger.url}/ops/job?id=${invalid.id}`)).toMatchObject({
      error: invalid.error,
      payload: stored.messages.at(-1).value,
      source: { topic: 'ledger-in', partition: 0 },
    });
    expect(await act('replay', invalid)).toMatchObject({ changed: 0, refused: 1 });
    expect(await ran('dead')).toEqual([]);
    await act('replay', dead);
    await expect.poll(() => ran('dead')).toEqual(placed('dead'));
  });

  // Release 0.1.0 had none of these.
  if (stored.timers) {
    test('jobs and messages keep their context', async () => {
      const { context } = stored.placed[0];
      for (const key of ['waiting', 'retrying', 'delayed', 'dead', 'message-retrying']) {
        expect(JSON.parse((await entries(key))[0].context), key).toEqual(context);
      }
    });

    test("ids are recognised in each of the inbox's tables", async () => {
      const keys = [...new Set<string>(stored.oldMessages.map(({ key }) => key))];
      const messages = keys.map((key) => ({
        partition: 1,
        key,
        value: JSON.stringify({ key, n: 3 }),
      }));
      await lab.producer.send({ topic: 'ledger-in', messages });
      for (const key of keys) {
        await expect.poll(() => numbers(key)).toContain(3);
        expect(await numbers(key), key).toEqual([1, 2, 3]);
      }
    });

    test('a message that was refused on arrival is judged by the schema when it is replayed', async () => {
      for (const { key, value } of stored.refused.slice(0, -1)) {
        const { id, error } = storedJob(key, 'dead');
        const payload = value?.base64 ?? value;
        expect(await call(`${ledger.url}/ops/job?id=${id}`)).toMatchObject({ error, payload });
        expect(await act('replay', { id }), key).toMatchObject({ changed: 0, refused: 1 });
      }
      expect(await act('replay', storedJob('refused-then', 'dead'))).toMatchObject({ changed: 1 });
      await expect.poll(() => numbers('refused-then')).toEqual([1]);
    });

    describe('timers', () => timerTests(stored, () => ({ ledger, entries })));
    describe('processes', () =>
      processTests(stored, () => ({ ledger, lab, shiftMs: system.shiftMs })));
  }

  test('only what is not due or cannot be read is left, and no job ran twice', async () => {
    const left = async () =>
      (await jobsOf(ledger))
        .filter(({ queue }) => queue !== 'process:errand')
        .map((it) => `${it.group} ${it.state}`)
        .sort();
    const unreadable = stored.refused?.slice(0, -1).map(({ key }) => `${key} dead`) ?? [];
    const kept = stored.timers ? ['timer-delayed-keep delayed'] : [];
    await expect
      .poll(left)
      .toEqual(['far-off delayed', 'message-invalid dead', ...unreadable, ...kept]);
    const ids = (await entriesIn(system.databases.ledger!)).map(({ job }) => job);
    expect(ids).toEqual([...new Set(ids)]);
  });

  test('the migration refuses while an instance of the release is alive', async () => {
    const url = await lab.createDatabase();
    await restore(url, readText(folder, 'databases/ledger.sql'), 0);
    await query(url, "INSERT INTO waybill.instance VALUES ('old', now(), '{}')");
    const renew = () =>
      query(url, "UPDATE waybill.instance SET expires_at = now() + interval '1 hour'");
    await renew();

    let refusal: Error | undefined;
    const starting = lab.start('.', `${PROGRAM}/main.ts`, { DATABASE_URL: url });
    starting.catch((error) => (refusal = error));
    await lab.waitFor('the refusal', () => renew().then(() => refusal));
    expect(refusal!.message).toMatch(/earlier release.*\(old\)/);
  });

  test('the sample reads its tables as the release did, and its transports go on', async () => {
    const { finished, halfway, unannounced, unplanned } = stored.transports;
    expect(await earlyPositionsIn(system.databases.eta!)).toContain(unplanned);
    expect(await readTransport(gateway, finished.id)).toEqual(finished);
    expect(await readTransport(gateway, halfway.id)).toEqual(halfway);
    for (const transport of [halfway, unannounced]) await reportAt(gateway, transport, 1);
    for (const { id } of [halfway, unannounced]) {
      await expect
        .poll(() => readTransport(gateway, id), { interval: 200 })
        .toMatchObject({ status: 'COMPLETED', positionCount: 2 });
    }
  });
});
