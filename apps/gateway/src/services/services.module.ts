import { Module } from '@nestjs/common';
import { Replicas } from './replicas.js';
import { ServiceList } from './service-list.js';
import { ServicesSettings } from './services.settings.js';

/** Which services there are, and how to reach them. */
@Module({
  providers: [ServicesSettings, ServiceList, Replicas],
  exports: [ServicesSettings, ServiceList, Replicas],
})
export class ServicesModule {}
