import type { RecordFields } from './write-batch.js';

/** A producer's name with the brokers. Compare the objects: a cluster made anew repeats the numbers. */
export interface ProducerId {
  readonly number: bigint;
  readonly epoch: number;
}

export interface OutgoingMessage extends RecordFields {
  partition: number;
  delivery?: Delivery;
  /**
   * The ids of other producers that may have sent it, and whose request may still be on its way. They
   * are shut out of the partition first. All of a key's messages in one send must name the same.
   */
  rivals?: readonly bigint[];
}

/** What has become of a message. The caller gives the same one with each try, and the producer fills it in. */
export interface Delivery {
  state: 'unsent' | 'in doubt' | 'written';
  /** Where it was written. A broker that answers a repeat may no longer know. */
  place?: { partition: number; offset: number };
  /** Asked at the last moment before each send. */
  isAllowed(): boolean;
}

export interface SendOptions {
  /** From `Producer.id`. Without it, a send that is repeated adds its records again. */
  id?: ProducerId;
  /** Drops what has not been sent yet. */
  signal?: AbortSignal;
}

export type Tracked = OutgoingMessage & { delivery: Delivery };

/** One call's messages for one partition. */
export interface Send extends SendOptions {
  messages: Tracked[];
  /** It shares no batch, since one that it shared was refused. */
  isAlone?: boolean;
  /** How often an objection was met at once, without telling the caller. */
  remedies: number;
  settle(error?: Error): void;
}
