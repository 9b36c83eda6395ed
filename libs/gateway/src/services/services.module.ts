import { Module } from '@nestjs/common';
import { Instances } from './instances.js';
import { ServiceList } from './service-list.js';
import { ServicesSettings } from './services.settings.js';

/** Which services there are, and how to reach them. */
@Module({
  providers: [ServicesSettings, ServiceList, Instances],
  exports: [ServicesSettings, ServiceList, Instances],
})
export class ServicesModule {}
