import { listLoader, rowLoader } from '@app/platform/graphql';
import { Stop } from './stop.entity.js';
import { Transport } from './transport.entity.js';
import { Visit } from './visit.entity.js';

export const transportById = rowLoader(Transport, 'id');
export const stopsOfTransport = listLoader(Stop, 'transportId', { orderBy: 'index' });
export const visitsOfTransport = listLoader(Visit, 'transportId', { orderBy: 'index' });
