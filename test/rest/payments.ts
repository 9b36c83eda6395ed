// A service as a team would bring it along, written by Nest's manual.
import { randomUUID } from 'node:crypto';
import { type Caller, CurrentCaller, Public, Scopes } from '@app/platform/auth';
import { ApiError, PageArgs, SubgraphModule, validate } from '@app/platform/graphql';
import { defineJob, OnJob } from '@app/platform/jobs';
import { Outbox } from '@app/platform/kafka';
import { ServiceModule, type StartOptions } from '@app/platform/service';
import { defineTopic } from '@app/platform/topic';
import {
  All,
  Body,
  Controller,
  Get,
  GoneException,
  Inject,
  Injectable,
  Module,
  Param,
  Post,
  Query as QueryString,
  RawBody,
  Scope,
  UploadedFile,
  UseInterceptors,
  ValidationPipe,
} from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { REQUEST } from '@nestjs/core';
import { EventEmitter2, EventEmitterModule, OnEvent } from '@nestjs/event-emitter';
import { Args, Context, Field, InputType, Int, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Payload } from '@nestjs/microservices';
import { FileInterceptor } from '@nestjs/platform-express';
import { Interval, ScheduleModule } from '@nestjs/schedule';
import { ApiProperty, DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { IsEmail, Min, ValidateNested } from 'class-validator';
import helmet from 'helmet';
import { DataSource } from 'typeorm';
import { z } from 'zod';

export const options: StartOptions = {
  rawBody: true,
  cors: { origin: 'https://shop.example' },
  configure: (app) => {
    app.use(helmet());
    app.setGlobalPrefix('api');
    app.useGlobalPipes(new ValidationPipe({ whitelist: true, transform: true }));
    const about = new DocumentBuilder()
      .setTitle('Payments')
      .addBearerAuth()
      .addSecurityRequirements('bearer')
      .build();
    SwaggerModule.setup('api/docs', app, SwaggerModule.createDocument(app, about));
  },
};

export const Settle = defineJob('settle', {
  schema: z.object({ id: z.string() }),
  group: (it) => it.id,
});

export const Refunds = defineTopic('refunds', {
  schema: z.object({ id: z.string(), amount: z.number() }),
  key: (it) => it.id,
});

class NewPayment {
  @ApiProperty()
  @Min(1)
  amount!: number;
}

@Injectable()
export class Bank {
  charge(amount: number) {
    return `charged ${amount}`;
  }
}

@Injectable()
export class Diary {
  readonly events: string[] = [];
  ticks = 0;

  @OnEvent('settled')
  note(id: string) {
    this.events.push(id);
  }

  @Interval(50)
  tick() {
    this.ticks++;
  }
}

@Controller('payments')
class PaymentsController {
  constructor(
    private readonly bank: Bank,
    private readonly config: ConfigService,
  ) {}

  @Post()
  @Scopes('payments:write')
  create(@Body() payment: NewPayment): NewPayment & { receipt: string } {
    return { ...payment, receipt: this.bank.charge(payment.amount) };
  }

  @Post('webhook')
  @Public()
  webhook(@RawBody() bytes: Buffer): string {
    return bytes.toString();
  }

  @Post('receipts')
  @UseInterceptors(FileInterceptor('file'))
  upload(@UploadedFile() file) {
    return { size: file.size };
  }

  @Get(':id')
  read(@Param('id') id: number, @CurrentCaller() caller: Caller) {
    return { id, reader: caller.subject, currency: this.config.get('CURRENCY') };
  }
}

@Controller('payments/refunds')
class RefundsController {
  constructor(
    private readonly db: DataSource,
    private readonly outbox: Outbox,
  ) {}

  @Post()
  async refund(@Body() { amount }: NewPayment): Promise<void> {
    await this.db.transaction((tx) =>
      this.outbox.publish(tx, Refunds, { id: randomUUID(), amount }),
    );
  }
}

function refuse(code: string): never {
  throw new ApiError(code, 'id: Not this one', { field: 'id' });
}

@Controller('payments/checks')
class ChecksController {
  @Get(':code')
  refuse(@Param('code') code: string) {
    refuse(code);
  }

  @Post(':id')
  check(
    @Param('id', validate(z.coerce.number())) id,
    @QueryString(validate(z.object({ limit: z.coerce.number().max(9) }))) query,
    @Body(validate(z.object({ lines: z.array(z.int()) }))) body,
  ) {
    return { id, ...query, ...body };
  }
}

@Injectable({ scope: Scope.REQUEST })
class Tenant {
  constructor(@Inject(REQUEST) readonly request) {}
}

@Controller('tenant')
class TenantController {
  constructor(
    private readonly tenant: Tenant,
    private readonly events: EventEmitter2,
  ) {}

  @Get()
  name() {
    return this.tenant.request.headers['x-tenant'];
  }

  @OnJob(Settle)
  settle(@Payload() { id }) {
    this.events.emit('settled', `${id} ${this.tenant.request.data.id}`);
  }
}

@Controller()
class PagesController {
  @All('*path')
  @Public()
  page() {
    return 'a page';
  }
}

@InputType()
class Line {
  @Field(() => Int)
  @Min(1, { message: 'Order at least one' })
  count!: number;
}

@InputType()
class OrderInput {
  @Field()
  @IsEmail()
  email!: string;

  @Field(() => [Line])
  @ValidateNested()
  @Type(() => Line)
  lines!: Line[];
}

@Resolver()
class PaymentsResolver {
  @Query(() => String)
  page(@Args() { first, after }: PageArgs) {
    return `${first} after ${after}`;
  }

  @Query(() => String)
  me(@CurrentCaller() caller: Caller, @Context('req') request) {
    return `${caller.subject} by ${request.method}`;
  }

  @Query(() => String)
  retired() {
    throw new GoneException('Ask for "page"');
  }

  @Query(() => String)
  refuse(@Args('code') code: string) {
    refuse(code);
  }

  @Mutation(() => String)
  @Scopes('payments:write')
  order(@Args('input') input: OrderInput) {
    return input.email;
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'payments',
      propagate: ['x-tenant-id'],
      contextOf: ({ caller }) => ({ 'x-tenant-id': caller.claims.tenant }),
      publishes: [Refunds],
    }),
    SubgraphModule.forRoot(),
    ConfigModule.forRoot({ ignoreEnvFile: true }),
    EventEmitterModule.forRoot(),
    ScheduleModule.forRoot(),
  ],
  controllers: [PaymentsController, RefundsController, ChecksController, TenantController],
  providers: [Bank, Diary, Tenant, PaymentsResolver],
})
export class AppModule {}

@Module({ imports: [AppModule], controllers: [PagesController] })
export class SiteModule {}
