import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Environment } from '@app/platform/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

const servicesFile = z.record(
  z.string(),
  z.strictObject({
    id: z.string().optional(),
    port: z.int(),
    paths: z.array(z.string()).default([]),
  }),
);
const instanceUrls = z.array(z.url({ protocol: /^https?$/ })).min(1);

export interface Service {
  name: string;
  /** With no slash at the end. Each leads to one instance, or to several by DNS or a balancer. */
  urls: string[];
  /** The path prefixes under which the gateway forwards requests to it. */
  paths: string[];
  /** Undefined for a service that has no GraphQL API. */
  schema?: string;
  examples?: string;
}

/** The services in `services.json` and their committed files, read from the working directory. */
@Injectable()
export class ServiceList {
  readonly all: Service[];

  constructor(environment: Environment) {
    this.all = Object.entries(readServicesFile()).map(([name, { port, paths }]) => {
      const variable = `${name.toUpperCase().replaceAll('-', '_')}_URL`;
      return {
        name,
        paths,
        urls: parseUrls(variable, environment.values[variable] || `http://127.0.0.1:${port}`),
        schema: readIfPresent(join('apps', name, 'schema.graphql')),
        examples: readIfPresent(join('apps', name, 'examples.graphql')),
      };
    });
  }
}

function readServicesFile(): z.output<typeof servicesFile> {
  try {
    return servicesFile.parse(JSON.parse(readText('services.json')));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`Cannot read services.json: ${reason}`, { cause: error });
  }
}

function parseUrls(variable: string, text: string): string[] {
  const urls = instanceUrls.safeParse(text.split(/[\s,]+/).filter(Boolean));
  if (!urls.success) throw new Error(`${variable} must hold http(s) URLs, separated by commas`);
  return urls.data.map((url) => url.replace(/\/$/, ''));
}

function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? readText(path) : undefined;
}

function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}
