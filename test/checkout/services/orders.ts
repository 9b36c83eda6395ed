import { startService } from '@app/platform/service';
import { OrdersModule } from './orders.module.js';

await startService(OrdersModule);
