export interface StackAddresses {
  /** With no path, such as http://127.0.0.1:14000. */
  gatewayUrl: string;
  graphqlUrl: string;
  /** By service, one URL for each instance. */
  serviceUrls: Record<string, string[]>;
  kafkaBrokers: string;
  postgresUrl: string;
  databaseUrls: Record<string, string>;
  /** Variables that point a `waybill` command at this stack. */
  env: Record<string, string>;
}

export interface StackControls {
  stopKafka(): Promise<void>;
  startKafka(): Promise<void>;
  stopPostgres(): Promise<void>;
  startPostgres(): Promise<void>;
  /** Suspends `kafka`, `postgres` or an app, with its connections left open, until `thaw`. */
  freeze(part: string): Promise<void>;
  thaw(part: string): Promise<void>;
  /** These two act on every instance, or on the one given, counting from 0. */
  stopApp(app: string, instance?: number): Promise<void>;
  startApp(app: string, instance?: number): Promise<void>;
  /** The latest lines of all apps, each behind its label. */
  logs(): Promise<string>;
}

export type TestStack = StackAddresses & StackControls;

/** The stack that all files under test/e2e share. Start again whatever you stop. */
export async function sharedStack(): Promise<TestStack> {
  if (!process.env.E2E_STACK_URL) throw new Error('sharedStack() is for the files under test/e2e.');
  const call = async (method: string, args: unknown[]): Promise<unknown> => {
    const response = await fetch(`${process.env.E2E_STACK_URL}/${method}`, {
      method: 'POST',
      body: JSON.stringify(args),
    });
    const { result, error } = (await response.json()) as { result?: unknown; error?: string };
    if (error) throw new Error(error);
    return result;
  };
  const remote = <Method extends keyof StackControls>(method: Method): StackControls[Method] =>
    ((...args: unknown[]) => call(method, args)) as StackControls[Method];
  return {
    ...((await call('addresses', [])) as StackAddresses),
    stopKafka: remote('stopKafka'),
    startKafka: remote('startKafka'),
    stopPostgres: remote('stopPostgres'),
    startPostgres: remote('startPostgres'),
    freeze: remote('freeze'),
    thaw: remote('thaw'),
    stopApp: remote('stopApp'),
    startApp: remote('startApp'),
    logs: remote('logs'),
  };
}
