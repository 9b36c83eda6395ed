import type { Command } from 'commander';

export function registerSchema(program: Command): void {
  program
    .command('schema')
    .description('write apps/<service>/schema.graphql from the code, and check that they compose')
    .option('--check', 'write nothing; fail if a file is out of date')
    .action(schema);
}

async function schema({ check }: { check?: boolean }): Promise<void> {
  const { checkSchemas, printWarnings, writeSchemas } = await import('./schemas.js');
  if (check) await checkSchemas();
  else for (const name of await writeSchemas()) console.log(`Updated the schema of ${name}.`);
  printWarnings();
  console.log('The schemas match the code and compose.');
}
