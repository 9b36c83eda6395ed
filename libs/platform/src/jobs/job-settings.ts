import { Injectable } from '@nestjs/common';
import { defineSettings, duration } from '../settings/define-settings.js';

@Injectable()
export class JobSettings extends defineSettings(
  {
    JOB_LEASE_TIMEOUT: duration('3500ms'),
    JOB_HANDOVER_TIMEOUT: duration('1s'),
    DEAD_LETTER_RETENTION: duration(),
  },
  ({ JOB_LEASE_TIMEOUT }) =>
    JOB_LEASE_TIMEOUT < 1500 ? ['JOB_LEASE_TIMEOUT must be at least 1500ms, three renewals'] : [],
) {}
