import type { QueryRunner } from 'typeorm';

/** A service's one migration. */
export function migration(sql: string) {
  return class {
    name = 'CreateTables1798200000000';

    async up(runner: QueryRunner) {
      await runner.query(sql);
    }

    async down() {}
  };
}
