import { UnprocessableEntityException } from '@nestjs/common';
import { ApiError } from '../graphql/api-error.js';

export const stillRunning = (): Error =>
  new ApiError(
    'CONFLICT',
    'Another request with this Idempotency-Key is running. Repeat this one to get its answer',
    { outcomeUnknown: true },
  );

export const otherInput = (): Error =>
  new UnprocessableEntityException(
    'This Idempotency-Key was used with another input, or other credentials. Send a new key',
  );

/** Not a 409 or a 5xx, which a client would go on repeating. */
export const answerLost = (): Error =>
  new ApiError(
    'GONE',
    'The request with this Idempotency-Key has taken effect, but its answer was not kept. ' +
      'It will not run again, so look its result up',
    { committed: true },
  );
