import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Environment } from '@app/platform/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

const servicesFile = z.record(z.string(), z.object({ port: z.int() }));
const replicaUrls = z.array(z.url({ protocol: /^https?$/ })).min(1);

export interface Service {
  name: string;
  /** One per replica, with no slash at the end. */
  urls: string[];
  /** Undefined for a service that has no GraphQL API. */
  schema?: string;
  examples?: string;
}

/** The services in `services.json` and their committed files, read from the working directory. */
@Injectable()
export class ServiceList {
  readonly all: Service[];

  constructor(environment: Environment) {
    const listed = servicesFile.parse(JSON.parse(readFileSync('services.json', 'utf8')));
    this.all = Object.entries(listed).map(([name, { port }]) => {
      const variable = `${name.toUpperCase().replaceAll('-', '_')}_URL`;
      return {
        name,
        urls: parseUrls(variable, environment.values[variable] || `http://127.0.0.1:${port}`),
        schema: readIfPresent(join('apps', name, 'schema.graphql')),
        examples: readIfPresent(join('apps', name, 'examples.graphql')),
      };
    });
  }
}

function parseUrls(variable: string, text: string): string[] {
  const urls = replicaUrls.safeParse(text.split(/[\s,]+/).filter(Boolean));
  if (!urls.success) throw new Error(`${variable} must hold http(s) URLs, separated by commas`);
  return urls.data.map((url) => url.replace(/\/$/, ''));
}

function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}
