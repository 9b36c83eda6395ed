import type { PauseResult } from '@app/platform/ops/api';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { printable, printJson } from './output.js';

export async function pauseOrResume(
  action: 'pause' | 'resume',
  service: string,
  type: string,
  options: CommonOptions,
): Promise<void> {
  const client = await OpsClient.connect(options);
  client.services(service);
  const result = await client.post<PauseResult>(`${service}/${action}`, { type });
  if (options.json) printJson(result);
  else console.log(printable(describe(action, service, result)));
  for (const instance of result.unconfirmed) {
    console.error(`Instance ${instance} did not answer. It will follow as soon as it can.`);
  }
}

function describe(action: string, service: string, { type, changed, pause }: PauseResult): string {
  const subject = `${type} of ${service}`;
  if (action === 'resume') {
    return changed ? `Resumed ${subject}.` : `${subject} is not paused. Nothing was changed.`;
  }
  if (!changed && pause) {
    return `${subject} has been paused since ${pause.since}, by ${pause.caller}. Nothing was changed.`;
  }
  return `Paused ${subject}. Running calls finish, and its other jobs wait for \`waybill resume ${service} ${type}\`.`;
}
