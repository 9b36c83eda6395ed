export { sharedStack, type TestStack } from './shared-stack.js';
