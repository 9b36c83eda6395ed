import { defineSettings } from '@app/platform/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

@Injectable()
export class TelemetrySettings extends defineSettings({
  /** What the webhook's sender signs with. Without one, the webhook accepts nothing. */
  WEBHOOK_SECRET: z.string().min(16).optional(),
}) {}
