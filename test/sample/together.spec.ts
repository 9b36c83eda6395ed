// The sample's three services in one test, each of which has a `Transport` of its own.
import { readFileSync } from 'node:fs';
import { createTestSystem } from '@app/platform/testing';
import { isTypeDefinitionNode, parse, print } from 'graphql';
import { expect, onTestFinished, test } from 'vitest';
import { AppModule as eta } from '../../apps/eta/src/app.module.js';
import { AppModule as telemetry } from '../../apps/telemetry/src/app.module.js';
import { AppModule as transports } from '../../apps/transports/src/app.module.js';
import { planTransport, pointAt, REPORT } from './freight.js';

/** Without what federation adds to a served schema, of which some is in `Query`. */
const typesOf = (schema: string) =>
  parse(schema)
    .definitions.filter((it) => isTypeDefinitionNode(it) && /^(?!Query$)[A-Z]/.test(it.name.value))
    .map(print)
    .sort();

test('each has its committed schema, and a position goes through all three', async () => {
  const system = await createTestSystem({ eta, telemetry, transports });
  onTestFinished(() => system.close());
  for (const [name, app] of Object.entries(system.apps)) {
    const { data } = await app.graphql<any>('{ _service { sdl } }');
    const committed = readFileSync(`apps/${name}/schema.graphql`, 'utf8');
    expect(typesOf(data._service.sdl)).toEqual(typesOf(committed));
  }

  const id = await planTransport(system.graphql, 'van');
  await system.drain();
  await system.graphql(REPORT, { input: [pointAt('van', 1, 8)] });
  await system.drain();
  expect(await system.graphql(`{ transport(id: "${id}") { status positionCount eta } }`)).toEqual({
    data: { transport: { status: 'IN_TRANSIT', positionCount: 1, eta: expect.any(String) } },
  });
});
