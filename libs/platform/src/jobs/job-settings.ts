import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { count, defineSettings, duration } from '../settings/define-settings.js';

@Injectable()
export class JobSettings extends defineSettings(
  {
    JOB_LEASE_TIMEOUT: duration('3500ms'),
    JOB_HANDOVER_TIMEOUT: duration(),
    DEAD_LETTER_RETENTION: duration(),
    HISTORY_RETENTION: z.union(
      [
        z
          .string()
          .trim()
          .toLowerCase()
          .pipe(z.literal('off'))
          .transform(() => 0),
        duration('7d'),
      ],
      'expected a duration with its unit, such as 12h or 7d, or "off"',
    ),
    HISTORY_SIZE_LIMIT: count(2_000_000_000).refine(
      (bytes) => bytes >= 1_000_000,
      'expected a number of bytes, and at least 1000000',
    ),
  },
  ({ JOB_LEASE_TIMEOUT }) =>
    JOB_LEASE_TIMEOUT < 1500 ? ['JOB_LEASE_TIMEOUT must be at least 1500ms, three renewals'] : [],
) {}
