import { loadEnvFile, localGateway, readStackSettings, wholeNumber } from '@app/cli/stack';
import { Command, Option } from 'commander';
import { Api } from './api.js';
import { runDemo } from './demo.js';
import { Simulation, type SimulationOptions } from './simulation.js';

await loadEnvFile('.env', process.env);
const localUrl = `${localGateway(readStackSettings(process.env))}/graphql`;

const options = new Command('npm run simulate --')
  .description('Plans a fleet, drives it and checks the outcome. Exits with 1 if it is wrong.')
  .option('--transports <n>', 'how many transports to plan', wholeNumber(1, 10_000), 10)
  .option('--seconds <s>', 'how long to drive them', wholeNumber(1, 3600), 20)
  .option('--url <url>', "the gateway's API", localUrl)
  .addOption(new Option('--token <jwt>', 'a bearer token, if the API needs one').env('API_TOKEN'))
  .option('--patience <s>', 'how long to wait for a result', wholeNumber(1, 3600), 60)
  .option('--faults', 'make routing fail for every third transport, and send bad messages', false)
  .addOption(
    new Option(
      '--demo',
      'drive three vans in real time until stopped, and check nothing',
    ).conflicts(['transports', 'seconds', 'faults']),
  )
  .parse()
  .opts<SimulationOptions & { url: string; token?: string; demo?: boolean }>();

const api = new Api(options.url, options.token);
try {
  if (options.faults) console.log(`Watch the console at ${new URL('/console', options.url).href}`);
  await (options.demo ? runDemo(api) : new Simulation(api, options).run());
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}
