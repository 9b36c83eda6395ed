import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { LOG_LEVELS } from '../observability/logger.js';
import { defineSettings, duration } from '../settings/define-settings.js';

@Injectable()
export class AppSettings extends defineSettings({
  HOST: z.string().trim().default('127.0.0.1'),
  PORT: z.coerce.number('expected a port number').int().min(0).max(65_535),
  LOG_LEVEL: z.enum(LOG_LEVELS).default('info'),
  LOG_FORMAT: z.enum(['json', 'pretty']).default(process.stdout.isTTY ? 'pretty' : 'json'),
  SHUTDOWN_TIMEOUT: duration('20s'),
  OTEL_EXPORTER_OTLP_ENDPOINT: z.url({ protocol: /^https?$/ }).optional(),
}) {}
