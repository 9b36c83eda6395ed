import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { type Lab, unique, waitFor } from '../harness/lab.js';

export interface SampleOptions {
  /** Features of the GraphQL layer to switch off. */
  without?: ('loaders' | 'lookahead')[];
  /** Puts something between a service and its database. */
  route?: (url: string) => Promise<string>;
}

/** Returns a function that starts the sample's services, on topics and databases of their own. */
export async function prepareSample(lab: Lab, { without, route }: SampleOptions = {}) {
  const topicPrefix = `${unique()}-`;
  await lab.topics.create(
    ['transports', 'gps', 'positions', 'progress'].map((topic) => topicPrefix + topic),
  );

  async function startApp(app: string, env: NodeJS.ProcessEnv) {
    const PORT = String(await freePort());
    const url = `http://127.0.0.1:${PORT}`;
    const process = await lab.launch('sample', { app, topicPrefix, without }, { ...env, PORT });
    await process.start();
    const isHealthy = async () => {
      const report: any = await (await fetch(`${url}/health/ready`)).json();
      return report.status === 'ok';
    };
    await waitFor(`the health of ${app}`, isHealthy, 100);
    return { url, process };
  }

  async function startService(app: string) {
    const db = await lab.database();
    return { db, ...(await startApp(app, { DATABASE_URL: (await route?.(db.url)) ?? db.url })) };
  }

  async function startAll() {
    const [transports, telemetry, eta] = await Promise.all([
      startService('transports'),
      startService('telemetry'),
      startService('eta'),
    ]);
    const gateway = await startApp('gateway', {
      TRANSPORTS_URL: transports.url,
      TELEMETRY_URL: telemetry.url,
      ETA_URL: eta.url,
    });
    return { transports, telemetry, eta, gateway };
  }

  return { gpsTopic: `${topicPrefix}gps`, startService, startAll };
}

export async function ask(url: string, query: string, variables = {}) {
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors }: any = await response.json();
  if (errors) throw new Error(JSON.stringify(errors));
  return data;
}
