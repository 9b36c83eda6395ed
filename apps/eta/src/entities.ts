import { EarlyPosition } from './early-position.entity.js';
import { Trip } from './trip.entity.js';

export const entities = [Trip, EarlyPosition];
