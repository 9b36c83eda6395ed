import { Stop } from './stop.entity.js';
import { Transport } from './transport.entity.js';
import { Visit } from './visit.entity.js';

export const entities = [Transport, Stop, Visit];
