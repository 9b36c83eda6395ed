import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { defineSettings } from '../../settings/define-settings.js';

@Injectable()
export class RegistrySettings extends defineSettings(
  {
    SCHEMA_REGISTRY_URL: z
      .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
      .optional(),
    SCHEMA_REGISTRY_USERNAME: z.string().optional(),
    SCHEMA_REGISTRY_PASSWORD: z.string().optional(),
    SCHEMA_REGISTRY_REGISTER: z.stringbool().default(false),
  },
  (it) =>
    !it.SCHEMA_REGISTRY_USERNAME === !it.SCHEMA_REGISTRY_PASSWORD
      ? []
      : ['SCHEMA_REGISTRY_USERNAME and SCHEMA_REGISTRY_PASSWORD must be set together'],
) {}
