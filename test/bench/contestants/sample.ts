// One of the sample's apps, as it is or with a feature switched off.
import { Gps, Positions, Progress, Transports } from '@app/contracts';
import { startApp } from '@app/platform/app';
import DataLoader from 'dataloader';
import { LOOKAHEAD } from '../../../libs/platform/src/graphql/lookahead/lookahead.js';
import { bootService } from './nest-service.js';
import { compete, settings } from './shared.js';

const { app, topicPrefix, without = [] } = settings;

// Topics of its own, so that it cannot disturb a stack that runs on the same brokers.
for (const topic of [Gps, Positions, Progress, Transports]) {
  Object.assign(topic, { name: topicPrefix + topic.name });
}

if (without.includes('loaders')) {
  // Each load becomes a query of its own, at once.
  DataLoader.prototype.load = async function (this: any, key) {
    return (await this._batchLoadFn([key]))[0];
  };
}

// One at a time, because their GraphQL types have the same names.
const modules = {
  gateway: () => import('../../../libs/gateway/src/app.module.js'),
  transports: () => import('../../../apps/transports/src/app.module.js'),
  telemetry: () => import('../../../apps/telemetry/src/app.module.js'),
  eta: () => import('../../../apps/eta/src/app.module.js'),
};
const { AppModule } = await modules[app as keyof typeof modules]();

if (without.includes('lookahead')) {
  for (const { prototype = {} } of Reflect.getMetadata('providers', AppModule) ?? []) {
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(prototype))) {
      if (typeof value === 'function') Reflect.deleteMetadata(LOOKAHEAD, value);
    }
  }
}

if (app === 'gateway') {
  await startApp(AppModule);
  compete({ start: () => undefined });
} else {
  const { join, start } = await bootService(AppModule);
  compete({ join, start });
}
