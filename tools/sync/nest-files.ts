import { GATEWAY } from '../workspace/services.js';
import type { Workspace } from '../workspace/workspace.js';

const APP_TSCONFIG = `{
  "extends": "../../tsconfig.json",
  "include": ["src"],
  "exclude": ["**/*.spec.ts"]
}
`;

/** What makes the workspace a monorepo for the `nest` command. */
export function nestFiles({ services }: Workspace): [string, string][] {
  const apps = [GATEWAY, ...services].map(({ name }) => name);
  const library = (name: string): object => ({
    type: 'library',
    root: `libs/${name}`,
    sourceRoot: `libs/${name}/src`,
  });
  const application = (name: string): object => ({
    type: 'application',
    root: `apps/${name}`,
    sourceRoot: `apps/${name}/src`,
    entryFile: 'main',
    compilerOptions: { tsConfigPath: `apps/${name}/tsconfig.app.json` },
  });
  const nestCli = {
    $schema: 'https://json.schemastore.org/nest-cli',
    collection: '@app/schematics',
    monorepo: true,
    root: `apps/${GATEWAY.name}`,
    sourceRoot: `apps/${GATEWAY.name}/src`,
    compilerOptions: { builder: 'rspack', tsConfigPath: `apps/${GATEWAY.name}/tsconfig.app.json` },
    projects: {
      ...Object.fromEntries(apps.map((name) => [name, application(name)])),
      contracts: library('contracts'),
      platform: library('platform'),
    },
  };
  return [
    ['nest-cli.json', `${JSON.stringify(nestCli, null, 2)}\n`],
    ...apps.map((name): [string, string] => [`apps/${name}/tsconfig.app.json`, APP_TSCONFIG]),
  ];
}
