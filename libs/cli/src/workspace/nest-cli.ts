import { parseConfig } from './files.js';

export const NEST_CLI = 'nest-cli.json';

export type Asset = string | { include: string; exclude?: string; outDir?: string };

export interface NestProject {
  type?: string;
  root?: string;
  sourceRoot?: string;
  compilerOptions?: { assets?: Asset[]; includeLibraryAssets?: string[] };
}

/** The parts of nest-cli.json that the tools read. Its own options are each project's defaults. */
export interface NestCli extends NestProject {
  defaultLibraryPrefix?: string;
  projects?: Record<string, NestProject>;
}

export function parseNestCli(text = '{}'): NestCli {
  return parseConfig<NestCli>(NEST_CLI, text);
}
