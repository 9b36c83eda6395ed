import { startGateway } from '@app/gateway';

await startGateway();
