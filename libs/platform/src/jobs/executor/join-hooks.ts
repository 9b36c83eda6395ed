import type { EntitySubscriberInterface, QueryRunner } from 'typeorm';
import { Joinable } from '../../execution/joinable.js';
import { TransactionBuffers } from '../enqueue/transaction-buffers.js';

type Broadcast = (event: string, ...args: unknown[]) => Promise<void>;

/** These hooks of the app's subscribers run inside a job's transaction, so their repositories join it. */
export function joinHooks(
  { broadcaster, dataSource }: QueryRunner,
  join: (hooks: () => Promise<void>) => Promise<void>,
): void {
  if (!dataSource.subscribers.some(hasHookInside)) return;
  const broadcast = broadcaster.broadcast.bind(broadcaster) as Broadcast;
  const joining: Broadcast = (event, ...args) => {
    const isInside = event === 'AfterTransactionStart' || event === 'BeforeTransactionCommit';
    // The hooks of a nested transaction have joined already.
    if (!isInside || Joinable.of(dataSource)?.openRunner) return broadcast(event, ...args);
    return join(() => broadcast(event, ...args));
  };
  broadcaster.broadcast = joining;
}

function hasHookInside(subscriber: EntitySubscriberInterface): boolean {
  const hasHook = 'afterTransactionStart' in subscriber || 'beforeTransactionCommit' in subscriber;
  return hasHook && !(subscriber instanceof TransactionBuffers);
}
