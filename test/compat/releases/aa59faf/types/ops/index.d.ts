export { Operator } from './operator.js';
