import { Global, Module } from '@nestjs/common';
import { Operator } from './operator.js';

@Global()
@Module({ providers: [Operator], exports: [Operator] })
export class OpsModule {}
