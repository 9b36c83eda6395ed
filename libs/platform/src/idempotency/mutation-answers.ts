import { HttpException } from '@nestjs/common';
import { ApiError } from '../graphql/api-error.js';
import { type Attempt, isFailure } from './attempts.js';
import type { MutationInfo } from './mutation.js';
import { answerLost } from './refusals.js';
import { type Classes, type Packed, pack, unpack } from './snapshot.js';

type Refusal =
  | { code: string; message: string; details: Record<string, unknown> }
  | { status: number; response: string | object };

type Kept = { value: Packed } | Refusal;

/**
 * Runs a mutation, and ends the attempt with what its resolver gave. Its fields are resolved anew for
 * a repeat, which may select others.
 */
export async function keepResult(
  resolve: () => Promise<unknown>,
  attempt: Attempt,
  info: MutationInfo,
  classes: Classes,
): Promise<unknown> {
  const result = await resolve().catch(async (error: unknown) => {
    const refusal = refusalOf(error);
    await attempt.end(refusal ? 'refusal' : 'failure', () => JSON.stringify(refusal));
    throw error;
  });
  await attempt.end('success', async () =>
    JSON.stringify({ value: await pack(result, info, classes) }),
  );
  return result;
}

export function replayResult(answer: string, info: MutationInfo, classes: Classes): unknown {
  const kept = JSON.parse(answer) as Kept;
  if ('code' in kept) throw new ApiError(kept.code, kept.message, kept.details);
  if ('status' in kept) throw new HttpException(kept.response, kept.status);
  try {
    return unpack(kept.value, info, classes);
  } catch (cause) {
    // A deploy has removed one of its types.
    throw Object.assign(answerLost(), { cause });
  }
}

/** An error that was written for the client, and does not say that the service failed. */
function refusalOf(error: unknown): Refusal | undefined {
  const status = error instanceof HttpException ? error.getStatus() : undefined;
  if (status && isFailure(status)) return undefined;
  const { message, extensions } = Object(error) as Partial<ApiError>;
  const { code, ...details } = extensions ?? {};
  if (typeof code === 'string') {
    const hasFailed = isFailure(new ApiError(code, '').getStatus());
    return hasFailed ? undefined : { code, message: String(message), details };
  }
  return status ? { status, response: (error as HttpException).getResponse() } : undefined;
}
