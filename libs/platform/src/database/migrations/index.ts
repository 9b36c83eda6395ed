import { AddTenantsAndLimits1798700000000 } from './add-tenants-and-limits.js';
import { CreateBackfill1799000001000 } from './create-backfill.js';
import { CreateConsumerStart1798413600000 } from './create-consumer-start.js';
import { CreateFinishOne1798500000000 } from './create-finish-one.js';
import { CreateHistory1798900000000 } from './create-history.js';
import { CreateInboxGenerations1798460000000 } from './create-inbox-generations.js';
import { CreateInboxTables1798400000000 } from './create-inbox-tables.js';
import { CreateJobTables1798156800000 } from './create-job-tables.js';
import { FenceUnderSnapshots1798403600000 } from './fence-under-snapshots.js';
import { CreateKeySpread1798410000000 } from './create-key-spread.js';
import { CreateOwner1798600020000 } from './create-owner.js';
import { CreatePause1798700030000 } from './create-pause.js';
import { CreateProcessTables1798450010000 } from './create-process-tables.js';
import { CreateRequests1799000010000 } from './create-requests.js';
import { IndexDeadLettersByGroup1798460010000 } from './index-dead-letters-by-group.js';
import { IndexKindsOfError1798900010000 } from './index-kinds-of-error.js';
import { IndexTimers1798450000000 } from './index-timers.js';
import { KeepLongJobs1799000000000 } from './keep-long-jobs.js';
import { MoveStateToColumns1798600000000 } from './move-state-to-columns.js';
import { RecordEnds1798900001000 } from './record-ends.js';
import { RememberKafkaState1798800000000 } from './remember-kafka-state.js';
import { RememberLeaseLength1798700010000 } from './remember-lease-length.js';
import { RememberSchedules1798600010000 } from './remember-schedules.js';
import { TakeTurnsWhenDue1798700020000 } from './take-turns-when-due.js';

/** A released migration is never edited. */
export const LIBRARY_MIGRATIONS = [
  CreateJobTables1798156800000,
  CreateInboxTables1798400000000,
  FenceUnderSnapshots1798403600000,
  CreateKeySpread1798410000000,
  CreateConsumerStart1798413600000,
  IndexTimers1798450000000,
  CreateProcessTables1798450010000,
  CreateInboxGenerations1798460000000,
  IndexDeadLettersByGroup1798460010000,
  CreateFinishOne1798500000000,
  MoveStateToColumns1798600000000,
  RememberSchedules1798600010000,
  CreateOwner1798600020000,
  AddTenantsAndLimits1798700000000,
  RememberLeaseLength1798700010000,
  TakeTurnsWhenDue1798700020000,
  CreatePause1798700030000,
  RememberKafkaState1798800000000,
  CreateHistory1798900000000,
  RecordEnds1798900001000,
  IndexKindsOfError1798900010000,
  KeepLongJobs1799000000000,
  CreateBackfill1799000001000,
  CreateRequests1799000010000,
];
