import { Assignment } from './assignment.entity.js';
import { Position } from './position.entity.js';
import { Vehicle } from './vehicle.entity.js';

export const entities = [Vehicle, Assignment, Position];
