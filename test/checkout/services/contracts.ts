import { defineTopic } from '@app/platform/topic';
import { z } from 'zod';

const PARTITIONS = 12;

const Order = z.object({
  id: z.string(),
  customer: z.string(),
  cents: z.int().positive(),
  lines: z.array(z.object({ sku: z.string(), quantity: z.int().positive() })).min(1),
});
export type Order = z.infer<typeof Order>;

const StockCommand = z.object({
  action: z.enum(['reserve', 'release']),
  orderId: z.string(),
  sku: z.string(),
  quantity: z.int(),
});
export type StockCommand = z.infer<typeof StockCommand>;

const StockAnswer = z.object({ orderId: z.string(), sku: z.string(), reserved: z.boolean() });
export type StockAnswer = z.infer<typeof StockAnswer>;

const PaymentCommand = z.object({
  action: z.enum(['charge', 'refund']),
  orderId: z.string(),
  customer: z.string(),
  cents: z.int(),
});
export type PaymentCommand = z.infer<typeof PaymentCommand>;

const Payment = z.object({ orderId: z.string(), customer: z.string(), charged: z.boolean() });
export type Payment = z.infer<typeof Payment>;

const topic = <T>(name: string, schema: z.ZodType<T>, key: (message: T) => string) =>
  defineTopic(name, { schema, key, partitions: PARTITIONS });

// Stock and payments key all that they send by their own ids, and not by the order's.
export const Orders = topic('placed-orders', Order, (order) => order.id);
export const StockCommands = topic('stock-commands', StockCommand, (command) => command.sku);
export const StockAnswers = topic('stock-answers', StockAnswer, (answer) => answer.sku);
export const PaymentCommands = topic('payment-commands', PaymentCommand, (it) => it.customer);
export const Payments = topic('payments', Payment, (payment) => payment.customer);

export { Order as OrderSchema };
