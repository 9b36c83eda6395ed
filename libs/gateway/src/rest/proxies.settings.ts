import { defineSettings } from '@app/platform/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

const network = z.union(
  [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()],
  'expected addresses or ranges, such as 10.0.0.0/8',
);

@Injectable()
export class ProxiesSettings extends defineSettings({
  TRUSTED_PROXIES: z
    .string()
    .default('')
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(network)),
}) {}
