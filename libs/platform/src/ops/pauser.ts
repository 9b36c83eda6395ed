import { BadRequestException, Injectable, Logger } from '@nestjs/common';
import { Handlers } from '../jobs/handlers.js';
import { Pauses } from '../jobs/pauses.js';
import { messageJobType } from '../kafka/inbox/subscription.js';
import { publishJobType } from '../kafka/outbox/outbox.js';
import type { PauseResult } from './api/index.js';
import { RollCall } from './live/roll-call.js';

/** Pauses and resumes a type by the name that an operator gives, and sees that every instance follows. */
@Injectable()
export class Pauser {
  private readonly logger = new Logger('Operator');

  constructor(
    private readonly handlers: Handlers,
    private readonly pauses: Pauses,
    private readonly rollCall: RollCall,
  ) {}

  async act(action: 'pause' | 'resume', name: string, caller: string): Promise<PauseResult> {
    await this.pauses.read();
    const type = this.typeOf(name);
    const changed = await this.pauses[action](type, caller);
    this.logger.warn(`Operator action: ${action}`, { caller, type, changed });
    const pause = this.pauses.of(type);
    return { type, changed, pause, unconfirmed: await this.rollCall.spreadPauses() };
  }

  /** A type that is paused is known, though its handler may be gone. */
  private typeOf(name: string): string {
    const known = new Set([...this.handlers.all(), ...this.pauses.all()].map(({ type }) => type));
    const exact = this.handlers.renamed.get(name) ?? name;
    if (known.has(exact)) return exact;
    const [type, other] = [messageJobType(name), publishJobType(name)].filter((it) =>
      known.has(it),
    );
    if (type && !other) return type;
    throw new BadRequestException(
      type
        ? `This service both handles and publishes that topic. Give "${type}" or "${other}".`
        : `There is no job type ${JSON.stringify(name)}. The types: ${[...known].sort().join(', ') || 'none'}.`,
    );
  }
}
