import { Global, Module } from '@nestjs/common';
import { Hints } from './enqueue/hints.js';
import { Jobs } from './enqueue/jobs.js';
import { TransactionBuffers } from './enqueue/transaction-buffers.js';
import { Executor } from './executor/executor.js';
import { Handlers } from './handlers.js';
import { JobSettings } from './job-settings.js';
import { Pauses } from './pauses.js';
import { PlacementCheck } from './placement-check.js';
import { Provenances } from './provenance.js';
import { Backlog } from './upkeep/backlog.js';
import { DueJobs } from './upkeep/due-jobs.js';
import { RecurringJobs } from './upkeep/recurring-jobs.js';
import { Upkeep } from './upkeep/upkeep.js';

const providers = [
  JobSettings,
  Jobs,
  Provenances,
  TransactionBuffers,
  Hints,
  Handlers,
  PlacementCheck,
  Executor,
  Pauses,
  DueJobs,
  RecurringJobs,
  Backlog,
  Upkeep,
];

@Global()
@Module({ providers, exports: providers })
export class JobsModule {}
