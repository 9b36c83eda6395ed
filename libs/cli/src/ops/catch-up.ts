import { setTimeout } from 'node:timers/promises';
import type { CatchUp, CatchUpRequest } from '@app/platform/ops/api';
import { CommandError } from '../workspace/command-error.js';
import { Unreachable } from './exit-codes.js';
import { Refused } from './http-api.js';
import type { OpsClient } from './ops-client.js';
import { plural, printable } from './output.js';
import { StatusLines } from './status-lines.js';

export const POLL_MS = 500;
const PATIENCE_MS = 60_000;

/** Sits out a deploy or a crash of the service that is asked. */
export class Patience {
  private answeredAt = performance.now();

  get isOver(): boolean {
    return performance.now() - this.answeredAt > PATIENCE_MS;
  }

  /** Gives the error in place of the answer, if it may pass. */
  async ask<T>(read: () => Promise<T>): Promise<T | Unreachable> {
    try {
      const answer = await read();
      this.answeredAt = performance.now();
      return answer;
    } catch (error) {
      if (error instanceof Unreachable) return error;
      if (error instanceof Refused && error.status >= 500) return new Unreachable(error.message);
      throw error;
    }
  }
}

export interface Consumer {
  service: string;
  caughtUp: boolean;
  /** Why its copy is not whole. */
  problem?: string;
  isUnreachable?: true;
}

/** Follows each service that consumes the topic, until it has handled all that the topic holds now. */
export async function followConsumers(
  client: OpsClient,
  request: CatchUpRequest,
  say: (text: string) => void,
): Promise<Consumer[]> {
  const status = new StatusLines();
  const ended: Consumer[] = [];
  const open = new Map(
    client.services().map((service) => [service, { patience: new Patience(), mark: {} }]),
  );
  while (open.size > 0) {
    const lines: string[] = [];
    const asked = [...open].map(async ([service, known]) => {
      const body = { ...request, mark: known.mark };
      const answer = await known.patience
        .ask(() => client.search<CatchUp | null>(`${service}/catch-up`, body))
        .catch((error: unknown) => (error instanceof CommandError ? error : Promise.reject(error)));
      return { service, known, answer };
    });
    for (const { service, known, answer } of await Promise.all(asked)) {
      const end = answer && endOf(service, answer, known.patience);
      if (answer === null || end) open.delete(service);
      else if (answer instanceof Error) lines.push(`${service}: ${answer.message}`);
      else lines.push(`${service}: ${describe(answer)}`);
      if (answer && !(answer instanceof Error)) known.mark = answer.mark;
      if (!end) continue;
      ended.push(end);
      status.clear();
      say(end.problem ? printable(`${service} ${end.problem}`) : `${service} has caught up.`);
    }
    if (open.size === 0) break;
    status.show(lines);
    await setTimeout(POLL_MS);
  }
  status.clear();
  if (client.isDirect)
    say("Give the gateway's address with --watch, to see the other services catch up.");
  else if (ended.length === 0) say(`No service behind the gateway consumes ${request.topic}.`);
  return ended;
}

function endOf(service: string, answer: CatchUp | Error, patience: Patience): Consumer | undefined {
  const behind = (problem: string): Consumer => ({ service, caughtUp: false, problem });
  if (answer instanceof Error) {
    if (answer instanceof Unreachable && !patience.isOver) return undefined;
    return {
      ...behind(`cannot say whether it has caught up: ${answer.message}`),
      isUnreachable: true,
    };
  }
  const { isDone, unread, unhandled, dead } = answer;
  if (isDone && dead > 0)
    return behind(`has read it all, and made ${plural(dead, 'dead letter')}.`);
  if (isDone) return { service, caughtUp: true };
  if (unread > 0 || !unhandled.isStuck) return undefined;
  return behind(`has ${plural(unhandled.blocked, 'message')} blocked: ${unhandled.error}`);
}

function describe({ unread, unhandled }: CatchUp): string {
  const failing = unhandled.error ? `. Held up: ${unhandled.error}` : '';
  return `${plural(unread, 'message')} to read, ${unhandled.jobs.toLocaleString('en')} to handle${failing}`;
}
