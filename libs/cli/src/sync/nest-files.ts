import { isDeepStrictEqual } from 'node:util';
import { NEST_CLI, parseNestCli, type NestProject } from '../workspace/nest-cli.js';
import { GATEWAY } from '../workspace/services.js';
import type { Workspace } from '../workspace/workspace.js';

const APP_TSCONFIG = `{
  "extends": "../../tsconfig.json",
  "include": ["src"],
  "exclude": ["**/*.spec.ts"]
}
`;

/** What makes the workspace a monorepo for the `nest` command. */
export function nestFiles({ services, nestCli }: Workspace): [string, string][] {
  const apps = [GATEWAY, ...services].map(({ name }) => name);
  return [
    [NEST_CLI, nestCliFile(apps, nestCli)],
    ...apps.map((name): [string, string] => [`apps/${name}/tsconfig.app.json`, APP_TSCONFIG]),
  ];
}

export function libraryProject(name: string): NestProject {
  return { type: 'library', root: `libs/${name}`, sourceRoot: `libs/${name}/src` };
}

/** The applications follow from services.json. Libraries and all other options are the user's. */
function nestCliFile(apps: string[], text: string | undefined): string {
  const current = parseNestCli(text);
  const application = (name: string): object => ({
    ...current.projects?.[name],
    type: 'application',
    root: `apps/${name}`,
    sourceRoot: `apps/${name}/src`,
    entryFile: 'main',
    compilerOptions: {
      ...current.projects?.[name]?.compilerOptions,
      tsConfigPath: `apps/${name}/tsconfig.app.json`,
    },
  });
  const libraries = Object.entries(current.projects ?? {}).filter(
    ([, { type }]) => type === 'library',
  );
  const wanted = {
    $schema: 'https://json.schemastore.org/nest-cli',
    collection: '@app/cli',
    ...current,
    monorepo: true,
    root: `apps/${GATEWAY.name}`,
    sourceRoot: `apps/${GATEWAY.name}/src`,
    compilerOptions: {
      ...current.compilerOptions,
      builder: 'rspack',
      tsConfigPath: `apps/${GATEWAY.name}/tsconfig.app.json`,
    },
    projects: {
      ...Object.fromEntries(apps.map((name) => [name, application(name)])),
      contracts: libraryProject('contracts'),
      ...Object.fromEntries(libraries),
    },
  };
  return text && isDeepStrictEqual(wanted, current) ? text : `${JSON.stringify(wanted, null, 2)}\n`;
}
