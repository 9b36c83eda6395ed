import { defineSettings, duration } from '@app/platform/settings';
import { Injectable } from '@nestjs/common';

@Injectable()
export class ServicesSettings extends defineSettings({ SERVICE_TIMEOUT: duration('10s') }) {}
