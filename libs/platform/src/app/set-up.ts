import type { NestApplicationOptions } from '@nestjs/common';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { parseBodies } from './bodies.js';

/** What `NestFactory.create` takes, and a place for the rest of a stock `main.ts`. */
export interface AppOptions extends NestApplicationOptions {
  /**
   * Gets the app before it is initialised, and is awaited.
   *
   * @example
   * configure: (app) => app.use(helmet()).useGlobalPipes(new ValidationPipe())
   */
  configure?: (app: NestExpressApplication) => unknown;
}

const STARTED_LATER = 'the app is started afterwards, on HOST and PORT';
const REFUSED_CALLS = new Map<unknown, string>([
  ['init', STARTED_LATER],
  ['listen', STARTED_LATER],
  ['startAllMicroservices', STARTED_LATER],
  [
    'connectMicroservice',
    'a service has a transport already. An app that needs a second makes itself, and calls attachService',
  ],
]);

/** Applies the options to an app that `createApp` has built. */
export async function setUp(app: NestExpressApplication, options: AppOptions): Promise<void> {
  try {
    await options.configure?.(withoutStartAndStop(app));
  } catch (error) {
    // With `bufferLogs`, the process would exit with the error still in the buffer.
    app.flushLogs();
    throw error;
  }
  // After `configure`, so that a parser which it mounts comes first, as in stock Nest.
  if (options.bodyParser !== false) parseBodies(app, options);
}

/** The app as `configure` sees it. Starting and stopping have an order that the library keeps. */
function withoutStartAndStop(app: NestExpressApplication): NestExpressApplication {
  const view: NestExpressApplication = new Proxy(app, {
    get(target, name): unknown {
      // The hooks run in any case. Nest's own listener would not drain the connections first.
      if (name === 'enableShutdownHooks') return () => view;
      const reason = REFUSED_CALLS.get(name);
      if (reason) {
        return () => {
          throw new Error(`Remove app.${String(name)}() from "configure": ${reason}`);
        };
      }
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function' || name === 'constructor') return member;
      return (...args: unknown[]) => {
        const result: unknown = member.apply(target, args);
        return result === target ? view : result;
      };
    },
  });
  return view;
}
