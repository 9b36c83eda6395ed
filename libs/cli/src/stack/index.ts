// For a workspace's own programs that talk to the local stack, such as the sample's simulator.
export { loadEnvFile } from '../workspace/env-file.js';
export { wholeNumber } from '../workspace/whole-number.js';
export { localGateway, readStackSettings } from './settings.js';
