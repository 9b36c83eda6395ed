import { resolve } from 'node:path';
import { mergeConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import {
  STACK_TESTS,
  UNIT_TESTS,
  withProjects,
  WORKERS,
} from './libs/cli/src/testing/vitest-config.js';
import { buildPackages } from './tools/build/packages.mjs';

// Some tests run the `waybill` command, or an app as it is built.
await buildPackages(resolve());

// For the workers, and the processes that they start.
const preload = `--require ${JSON.stringify(resolve('test/support/quick-imports.cjs'))}`;
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} ${preload}`;

/** What `npm run test:system` runs: real processes, browsers and long outages. */
const SYSTEM = [
  'test/{chaos,compat,sample,stack}/**/*.spec.ts',
  'test/formats/registry-formats.spec.ts',
  'test/graphql/playground.spec.ts',
  'test/guarantees/*/{broker-failures,connections,crash-guard,killed-instance}.spec.ts',
  // It needs a process of its own, since Nest keeps the entities of every `forFeature` in a global.
  'test/guarantees/test-system/messages.spec.ts',
  'test/ops/{command,console,one-service}*.spec.ts',
  'test/scaffold/{conver,upgrade}*.spec.ts',
];

/** Its load goes on until its faults are over, so beside other files it has three times the work. */
const FAULT_RUN = ['test/chaos/short-run.spec.ts'];

/** What `npm run test:tooling` runs: the commands that build and start a workspace's code. */
const TOOLING = [
  'test/contracts/**/*.spec.ts',
  'test/scaffold/{bare-workspace,changed-entities}*.spec.ts',
  'test/stack/start.spec.ts',
];

const SLOW_FILES =
  /(\/(compat|stack)\/.*|console|registry-formats|sample\/api|bare-workspace|connections|broker-failures|crash-guard|invalid-messages|isolated|outages|cluster-start|backlogs|blocked-event-loop|lending|are-independent|postgres-failures|during-a-join|handover)\.spec/;

/** It takes longer than any other file, so it must be the first to begin. */
const LONGEST = 'test/stack/end-to-end.spec.ts';

/** With no earlier run to go by, Vitest would take a small file for a quick one. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      moduleId.endsWith(LONGEST) ? -1 : Number(!SLOW_FILES.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

const globalSetup = ['test/support/global-setup.ts'];

export default mergeConfig(
  withProjects([
    UNIT_TESTS,
    {
      name: 'integration',
      include: ['{apps,libs}/**/*.db.spec.ts', 'test/**/*.spec.ts'],
      exclude: [
        'test/{e2e,guarantees,package,upgrade}/**',
        '**/node_modules/**',
        ...SYSTEM,
        ...TOOLING,
      ],
      globalSetup,
    },
    {
      name: 'library',
      include: ['test/guarantees/**/*.spec.ts'],
      exclude: SYSTEM,
      globalSetup,
      // Loading Nest takes seconds, so these share processes. A file with resolvers can only if it
      // boots them through the test kit: Nest keeps GraphQL types in globals.
      isolate: false,
      // They spend more of their time waiting than the others do.
      maxWorkers: WORKERS + 2,
    },
    // One of the workers is taken by the longest file, which mostly waits.
    {
      name: 'system',
      include: SYSTEM,
      exclude: [...TOOLING, ...FAULT_RUN],
      globalSetup,
      maxWorkers: WORKERS + 1,
    },
    { name: 'faults', include: FAULT_RUN },
    { name: 'tooling', include: TOOLING, globalSetup },
    // For running a file under test/e2e by itself.
    { ...STACK_TESTS, globalSetup: ['test/support/e2e-setup.ts'] },
  ]),
  {
    // Tests reach into the library's files, so what they import by name must be those files too.
    resolve: {
      alias: [
        { find: /^@app\/platform\/(.*)/, replacement: resolve('libs/platform/src/$1/index.ts') },
      ],
    },
    test: { passWithNoTests: false, sequence: { sequencer: SlowFirst } },
  },
);
