import { execa } from 'execa';
import getPort from 'get-port';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fillOnce, userCache } from '../../libs/cli/src/stack/cache.js';
import { Child } from '../../libs/cli/src/stack/child.js';

const VERSION = '2.3.1.Final';
const APP = `apicurio-registry-app-${VERSION}`;
const PLUGIN = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1';
const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>waybill</groupId><artifactId>registry</artifactId><version>1</version>
</project>`;

export type Registry = Awaited<ReturnType<typeof startRegistry>>;

/** Apicurio Registry, in memory and on loopback. `url` is where it serves Confluent's API. */
export async function startRegistry() {
  const directory = join(userCache(), APP);
  await fillOnce(directory, download);
  const port = await getPort({ host: '127.0.0.1' });
  const options = [
    '-Xmx512m',
    '-XX:TieredStopAtLevel=1',
    '-XX:+UseSerialGC',
    '-Dquarkus.http.host=127.0.0.1',
    `-Dquarkus.http.port=${port}`,
  ];
  const child = new Child('java', [...options, '-jar', `${APP}-runner.jar`], {
    name: 'The registry',
    cwd: directory,
    // It reads names as common as LOG_LEVEL.
    env: { PATH: process.env.PATH },
    output: () => undefined,
  });
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`;
  const answers = () =>
    fetch(`${url}/subjects`).then(
      (it) => it.ok,
      () => false,
    );
  await child.waitUntil(answers).catch(async (error) => {
    await child.kill();
    throw error;
  });
  return { url, port, ...registryAt(url), stop: () => child.kill() };
}

/** What a topic's owner does with a registry. */
function registryAt(url: string) {
  async function register(subject: string, schemaType: string, schema, references = []) {
    const text = typeof schema === 'string' ? schema : JSON.stringify(schema);
    const response = await fetch(`${url}/subjects/${encodeURIComponent(subject)}/versions`, {
      method: 'POST',
      headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
      body: JSON.stringify({ schemaType, schema: text, references }),
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()).id as number;
  }
  const subjects = async (): Promise<string[]> => (await fetch(`${url}/subjects`)).json();
  return { register, subjects };
}

export const record = (name: string, fields) => ({
  type: 'record' as const,
  name,
  fields: Object.entries<any>(fields).map(([name, type]) => ({ name, type })),
});

/** Bytes in the wire format. */
export function frame(id: number, data: Buffer | string) {
  const bytes = Buffer.concat([Buffer.alloc(5), Buffer.from(data)]);
  bytes.writeInt32BE(id, 1);
  return bytes;
}

async function download(cwd: string) {
  const maven = (...args: string[]) => execa('mvn', ['--batch-mode', ...args], { cwd });
  await writeFile(join(cwd, 'pom.xml'), POM);
  // Apicurio's POMs name repositories of their own. A mirror of them all keeps Maven at the one
  // that it uses anyway, which an empty project lists last, after what it is a mirror of.
  const { stdout } = await maven(`${PLUGIN}:list-repositories`);
  const listed = /^ \* central .*/m.exec(stdout)?.[0] ?? '';
  const address = [...listed.matchAll(/\((\w+:[^\s,]+),/g)].at(-1)?.[1];
  if (!address) throw new Error(`Cannot tell which repository Maven uses:\n${stdout}`);
  const mirror = `<id>central</id><mirrorOf>*</mirrorOf><url>${address}</url>`;
  await writeFile(
    join(cwd, 'settings.xml'),
    `<settings><mirrors><mirror>${mirror}</mirror></mirrors></settings>`,
  );
  await maven(
    '--global-settings=settings.xml',
    `${PLUGIN}:copy`,
    `-Dartifact=io.apicurio:apicurio-registry-app:${VERSION}:tar.gz:all`,
    '-DoutputDirectory=.',
  );
  await execa('tar', ['-xzf', `${APP}-all.tar.gz`], { cwd });
  await rm(join(cwd, `${APP}-all.tar.gz`));
}
