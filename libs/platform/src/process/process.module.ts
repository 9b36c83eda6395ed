import { Global, Module } from '@nestjs/common';
import { ProcessUpkeep } from './process-upkeep.js';
import { Processes } from './processes.js';
import { StepRoutes } from './step-routes.js';
import { StepRunner } from './step-runner.js';

const providers = [Processes, StepRunner, StepRoutes, ProcessUpkeep];

/** Gives every service `Processes`, and what runs the steps. */
@Global()
@Module({ providers, exports: providers })
export class ProcessModule {}
