// The least that the stack asks of a service. It counts its starts in its database.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import pg from 'pg';

const RELEASE = 'first';
const welcome = readFileSync(new URL('./templates/welcome.hbs', import.meta.url), 'utf8');

const database = new pg.Client(process.env.DATABASE_URL);
await database.connect();
await database.query(`
  SELECT pg_advisory_xact_lock(1);
  CREATE TABLE IF NOT EXISTS starts ();
  INSERT INTO starts DEFAULT VALUES`);

createServer(async (_, response) => {
  const { rows } = await database.query('SELECT count(*)::int AS starts, current_user FROM starts');
  const { GREETING: greeting } = process.env;
  response.end(
    JSON.stringify({
      status: 'ok',
      release: RELEASE,
      pid: process.pid,
      greeting,
      welcome,
      ...rows[0],
    }),
  );
}).listen(Number(process.env.PORT), process.env.HOST, () => console.log('taking notes'));
