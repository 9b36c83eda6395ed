// The alerts, the dashboard and the autoscalers' query, against a Prometheus that scrapes the stack.
import { randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { defineJob, OnJob } from '@app/platform/jobs';
import { defineProcess, StartOn } from '@app/platform/process';
import { defineTopic } from '@app/platform/topic';
import { Controller } from '@nestjs/common';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { Child } from '../../libs/cli/src/stack/child.js';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { graphqlAt, planTransport, pointAt, REPORT } from '../sample/freight.js';
import { program } from '../support/programs.js';
import { createService, unique } from '../support/service.js';
import { startStack } from '../../libs/cli/src/testing/test-stack.js';

const ALERTS = 'docker/prometheus/alerts.yaml';
const ALERT_TESTS = 'docker/prometheus/alerts.test.yaml';
const POLL = { interval: 500, timeout: 120_000 };
const read = async (path: string) => parse(await readFile(path, 'utf8'));

/** Scrapes these apps every second, as if they ran in the namespace `shop`. */
async function startPrometheus(urls: string[]) {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  const [config, address] = [join(directory, 'config.yaml'), `127.0.0.1:${await freePort()}`];
  const targets = { targets: urls.map((url) => new URL(url).host), labels: { namespace: 'shop' } };
  await writeFile(
    config,
    JSON.stringify({
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: [resolve(ALERTS)],
      scrape_configs: [{ job_name: 'pods', static_configs: [targets] }],
    }),
  );
  const child = new Child(
    await program('prometheus'),
    [
      `--config.file=${config}`,
      `--storage.tsdb.path=${directory}`,
      `--web.listen-address=${address}`,
    ],
    { name: 'Prometheus', output: () => undefined },
  );
  onTestFinished(() => child.kill().then(() => rm(directory, { recursive: true })));
  await child.waitUntil(() =>
    fetch(`http://${address}/-/ready`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  const api = async (path: string) => {
    const { data, error }: any = await (await fetch(`http://${address}/api/v1/${path}`)).json();
    if (error) throw new Error(error);
    return data;
  };
  const values = async (query: string): Promise<number[]> =>
    (await api(`query?${new URLSearchParams({ query })}`)).result.map(({ value }) => +value[1]);
  return { api, values };
}

/** The sample has no process, and the dashboard has panels for them. */
async function startServiceWithProcess() {
  const Tour = defineProcess('tour', { state: z.object({}) });
  const Bookings = defineTopic(unique('bookings'), {
    schema: z.string(),
    key: (id) => id,
    partitions: 1,
  });

  @Controller()
  class Steps {
    @StartOn(Tour, Bookings, (id) => id)
    async booked() {}
  }
  const service = await createService({ controllers: [Steps] });
  onTestFinished(service.close);
  return { name: service.name, url: await (await service.start()).app.getUrl() };
}

test('each alert fires for its own trouble, and for its own environment', async () => {
  await execa(await program('promtool'), ['check', 'rules', ALERTS]);
  await execa(await program('promtool'), ['test', 'rules', ALERT_TESTS]);

  const alerts = (await read(ALERTS)).groups.flatMap(({ rules }) =>
    rules.map(({ alert }) => alert),
  );
  for (const { promql_expr_test: [check] = [] } of (await read(ALERT_TESTS)).tests.slice(0, 2)) {
    const tested = check.exp_samples.map(({ labels }) => /Waybill\w+/.exec(labels)![0]);
    expect(tested).toEqual(alerts);
  }
});

test('every panel of the dashboard has data, and a healthy stack raises no alert', async () => {
  const stack = await startStack();
  onTestFinished(stack.stop);
  const other = await startServiceWithProcess();
  const apps = [stack.gatewayUrl, other.url, ...Object.values(stack.serviceUrls).flat()];
  const { api, values } = await startPrometheus(apps);
  const { panels, templating } = await read('docker/grafana/dashboard.json');
  const graphql = graphqlAt(stack.graphqlUrl);

  async function emptyPanels() {
    const vehicleId = randomUUID();
    await planTransport(graphql, vehicleId);
    await graphql(REPORT, { input: [pointAt(vehicleId, 1, 8)] });
    const empty: string[] = [];
    for (const { title, targets } of panels) {
      for (const { expr } of targets) {
        const query = expr.replaceAll('$__rate_interval', '1m').replaceAll(/\$\w+/g, '.*');
        if (!(await values(query)).some(Number.isFinite)) empty.push(title);
      }
    }
    return empty;
  }
  await expect.poll(emptyPanels, POLL).toEqual([]);

  const offered = async ({ query }) => {
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(query)!;
    return api(`label/${label}/values?match[]=${metric}`);
  };
  const names: string[] = ['gateway', other.name, ...Object.keys(stack.serviceUrls)];
  const menus = () =>
    Promise.all(templating.list.filter(({ type }) => type === 'query').map(offered));
  await expect.poll(menus, POLL).toEqual([['shop'], names.sort()]);
  await expect.poll(() => values('process_resident_memory_bytes'), POLL).toHaveLength(apps.length);

  const states = async () =>
    (await api('rules')).groups.flatMap(({ rules }) =>
      rules.map((it) => `${it.health} ${it.state}`),
    );
  await expect.poll(async () => new Set(await states()), POLL).toEqual(new Set(['ok inactive']));
});

test('the backlog that scales a service counts each runnable job once, and none of a blocked group', async () => {
  const definition = { schema: z.string(), group: (group: string) => group };
  const Broken = defineJob('broken', { ...definition, policy: { attempts: 1 } });
  const Slow = defineJob('slow', { ...definition, policy: { timeout: '10m' } });
  let release!: () => void;
  const released = new Promise<void>((done) => (release = done));

  @Controller()
  class Handlers {
    @OnJob(Broken)
    async broken() {
      throw new Error('Broken');
    }

    @OnJob(Slow)
    slow() {
      return released;
    }
  }
  const service = await createService({ controllers: [Handlers] });
  onTestFinished(service.close);
  const instances = [await service.start(), await service.start()];
  const { values } = await startPrometheus(
    await Promise.all(instances.map(({ app }) => app.getUrl())),
  );
  const { dataSource, jobs } = instances[0]!;
  const enqueue = (job, group: string, count: number) =>
    dataSource.transaction(async (tx) => {
      for (let made = 0; made < count; made++) await jobs.enqueue(tx, job, group);
    });

  // The adapter fills in the series, the autoscaler's namespace and its selector.
  const [rule] = (await read('docker/k8s-backlog/adapter-values.yaml')).rules.external;
  const backlog = () =>
    values(
      rule.metricsQuery
        .replace('<<.Series>>', rule.seriesQuery.split('{')[0])
        .replace('<<.LabelMatchers>>', `service="${service.name}",namespace="shop"`),
    );

  await enqueue(Broken, 'blocked', 1);
  await enqueue(Slow, 'blocked', 200);
  await expect.poll(() => values('waybill_groups_blocked{type="broken"}'), POLL).toEqual([1, 1]);
  await expect.poll(() => values('waybill_jobs_waiting{type="slow"}'), POLL).toEqual([200, 200]);
  expect(await backlog()).toEqual([0]);
  expect(await values(rule.seriesQuery)).not.toEqual([]);

  for (const group of ['a', 'b', 'c']) await enqueue(Slow, group, 10);
  await expect.poll(() => values('waybill_jobs_waiting{type="slow"}'), POLL).toEqual([230, 230]);
  expect(await backlog()).toEqual([30]);
  release();
  await expect.poll(backlog, POLL).toEqual([0]);
});
