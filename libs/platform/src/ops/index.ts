export { Operator } from './operator.js';
export { Eraser } from './eraser.js';
export type { Erasure, ErasureRequest } from './api/erasure.js';
