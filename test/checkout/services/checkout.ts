import { Outbox } from '@app/platform/kafka';
import { defineProcess, On, OnLate, OnTimer, StartOn, Step } from '@app/platform/process';
import { defineSettings, duration } from '@app/platform/settings';
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { z } from 'zod';
import {
  Orders,
  OrderSchema,
  PaymentCommands,
  Payments,
  StockAnswers,
  StockCommands,
  type Order,
  type Payment,
  type StockAnswer,
} from './contracts.js';

export class CheckoutSettings extends defineSettings({ CHECKOUT_TIMEOUT: duration('15m') }) {}

export const Checkout = defineProcess('checkout', {
  state: z.object({
    order: OrderSchema,
    reserved: z.array(z.string()),
    outcome: z.enum(['paid', 'out of stock', 'declined', 'timed out']).optional(),
  }),
  timers: { expire: z.object({}) },
});

type CheckoutStep = Step<typeof Checkout>;
type Outcome = CheckoutStep['state']['outcome'];

@Controller()
export class CheckoutSteps {
  constructor(
    private readonly outbox: Outbox,
    private readonly settings: CheckoutSettings,
  ) {}

  @StartOn(Checkout, Orders, (order) => order.id)
  async placed(@Payload() order: Order, @Ctx() step: CheckoutStep): Promise<void> {
    step.state = { order, reserved: [] };
    step.schedule('expire', {}, { delay: this.settings.CHECKOUT_TIMEOUT });
    for (const { sku } of order.lines) await this.tellStock(step, 'reserve', sku);
  }

  @On(Checkout, StockAnswers, (answer) => answer.orderId)
  async answered(@Payload() answer: StockAnswer, @Ctx() step: CheckoutStep): Promise<void> {
    if (!answer.reserved) return this.giveUp(step, 'out of stock');
    const { order, reserved } = step.state;
    reserved.push(answer.sku);
    if (reserved.length === order.lines.length) await this.tellPayments(step, 'charge');
  }

  @On(Checkout, Payments, (payment) => payment.orderId)
  async settled(@Payload() payment: Payment, @Ctx() step: CheckoutStep): Promise<void> {
    if (!payment.charged) return this.giveUp(step, 'declined');
    await step.tx.query('INSERT INTO sale VALUES ($1, $2)', [step.id, step.state.order.cents]);
    step.state.outcome = 'paid';
    step.complete();
  }

  @OnTimer(Checkout, 'expire')
  async expired(@Ctx() step: CheckoutStep): Promise<void> {
    await this.giveUp(step, 'timed out');
  }

  @OnLate(Checkout, StockAnswers, (answer) => answer.orderId)
  async reservedLate(@Payload() answer: StockAnswer, @Ctx() step: CheckoutStep): Promise<void> {
    if (answer.reserved) await this.tellStock(step, 'release', answer.sku);
  }

  @OnLate(Checkout, Payments, (payment) => payment.orderId)
  async chargedLate(@Payload() payment: Payment, @Ctx() step: CheckoutStep): Promise<void> {
    if (payment.charged) await this.tellPayments(step, 'refund');
  }

  private async giveUp(step: CheckoutStep, outcome: Outcome): Promise<void> {
    for (const sku of step.state.reserved) await this.tellStock(step, 'release', sku);
    step.state.outcome = outcome;
    step.complete();
  }

  private async tellStock(
    step: CheckoutStep,
    action: 'reserve' | 'release',
    sku: string,
  ): Promise<void> {
    const { quantity } = step.state.order.lines.find((line) => line.sku === sku)!;
    await this.outbox.publish(step.tx, StockCommands, { action, orderId: step.id, sku, quantity });
  }

  private async tellPayments(step: CheckoutStep, action: 'charge' | 'refund'): Promise<void> {
    const { id: orderId, customer, cents } = step.state.order;
    await this.outbox.publish(step.tx, PaymentCommands, { action, orderId, customer, cents });
  }
}
