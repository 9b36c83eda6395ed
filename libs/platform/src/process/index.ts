export { On, OnLate, OnStart, OnTimer, StartOn } from './decorators.js';
export { defineProcess, type ProcessDefinition, type StateOf } from './define-process.js';
export { Processes, type ProcessSnapshot } from './processes.js';
export { Step } from './step.js';
