import { defineSettings, duration } from '@app/platform/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

@Injectable()
export class EtaSettings extends defineSettings({
  /** An OSRM server. Without one, driving times are estimated from great-circle distance. */
  ROUTING_URL: z.url({ protocol: /^https?$/ }).optional(),
  /**
   * A transport is silent when its vehicle has sent nothing for this long, counted at first from when
   * it is due. A timer that is already set keeps its time when this changes.
   */
  SILENT_AFTER: duration('36h'),
}) {}
