import { Injectable } from '@nestjs/common';
import { defineSettings, duration } from '../settings/define-settings.js';

@Injectable()
export class IdempotencySettings extends defineSettings({
  IDEMPOTENCY_RETENTION: duration('24h'),
}) {}
