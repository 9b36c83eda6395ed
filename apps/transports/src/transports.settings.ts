import { defineSettings, duration } from '@app/platform/settings';
import { Injectable } from '@nestjs/common';

@Injectable()
export class TransportsSettings extends defineSettings({
  /** A transport is cancelled if it has not reached its first stop this long after it was due. */
  CANCEL_UNSTARTED_AFTER: duration('3d'),
}) {}
