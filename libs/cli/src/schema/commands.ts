import type { Command } from 'commander';

export function registerSchema(program: Command): void {
  program
    .command('schema')
    .description('write apps/<service>/schema.graphql from the code, and check that they compose')
    .option('--check', "leave the services' files as they are; fail if one is out of date")
    .option('--api <file>', "also write the whole API's schema, as a client's tools need it")
    .action(schema);
}

async function schema({ check, api }: { check?: boolean; api?: string }): Promise<void> {
  const { checkSchemas, printWarnings, writeApiSchema, writeSchemas } =
    await import('./schemas.js');
  if (check) await checkSchemas();
  else for (const name of await writeSchemas()) console.log(`Updated the schema of ${name}.`);
  printWarnings();
  console.log('The schemas match the code and compose.');
  if (api === undefined) return;
  await writeApiSchema(api);
  console.log(`Wrote the API's schema to ${api}.`);
}
