// An app with a data source of its own, and one route whose work each test supplies.
import { Public, Scopes } from '@app/platform/auth';
import { Idempotent, ServiceModule } from '@app/platform/service';
import { createTestApp, type TestApp } from '@app/platform/testing';
import {
  Body,
  ClassSerializerInterceptor,
  Controller,
  type MiddlewareConsumer,
  Module,
  Post,
  Put,
  Res,
  UseInterceptors,
} from '@nestjs/common';
import { getDataSourceToken, TypeOrmModule } from '@nestjs/typeorm';
import type { NextFunction, Request, Response } from 'express';
import { randomUUID } from 'node:crypto';
import { Column, DataSource, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { afterAll, beforeAll, beforeEach } from 'vitest';

@Entity('sale')
export class Sale {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('text')
  item!: string;

  @Column('timestamptz', { default: () => 'now()', select: false })
  made!: Date;
}

type Work = (response: Response) => unknown;

/** Adds its header when the head is written, as the package `compression` does. */
function markEncoding(request: Request, response: Response, next: NextFunction) {
  const writeHead = response.writeHead.bind(response);
  response.writeHead = ((...args: [number]) => {
    if (request.headers['accept-encoding'] === 'mock')
      response.setHeader('Content-Encoding', 'mock');
    return writeHead(...args);
  }) as Response['writeHead'];
  next();
}

export function useShop() {
  const shop = {
    app: undefined as unknown as TestApp,
    db: undefined as unknown as DataSource,
    work: (() => undefined) as Work,
    runs: 0,
    key: '',
    sell: () => shop.db.manager.save(Sale, { item: 'pen' }),
    sales: () => shop.db.manager.count(Sale),
    /** By default as Ann, with the test's key. */
    async ask({
      path = '/sales',
      user = {},
      json = { item: 'pen' },
      headers = {},
      ...init
    }: any = {}) {
      const client = shop.app.as(user && { subject: 'ann', scopes: ['sell'], ...user });
      headers = { 'idempotency-key': shop.key, ...headers };
      if (headers['idempotency-key'] === undefined) delete headers['idempotency-key'];
      const response = await client.fetch(path, { json: json ?? undefined, headers, ...init });
      const text = await response.text();
      const isJson = response.headers.get('content-type')?.includes('json');
      return { status: response.status, body: isJson ? JSON.parse(text) : text, response };
    },
  };
  const run: Work = (response) => {
    shop.runs++;
    return shop.work(response);
  };

  @Controller('sales')
  @UseInterceptors(ClassSerializerInterceptor)
  class Sales {
    @Post()
    @Scopes('sell')
    @Idempotent()
    sell(@Body() _body: unknown, @Res({ passthrough: true }) response: Response) {
      return run(response);
    }

    @Post('open')
    @Public()
    @Idempotent()
    open(@Res({ passthrough: true }) response: Response) {
      return run(response);
    }

    @Put(':id')
    @Idempotent()
    async byHand(@Res() response: Response) {
      await run(response);
    }
  }

  @Module({
    imports: [
      TypeOrmModule.forRoot({ type: 'postgres', entities: [Sale], synchronize: true }),
      ServiceModule.forRoot({
        name: 'shop',
        dataSource: getDataSourceToken(),
        contextOf: ({ headers }) => ({
          tenant: headers.tenant,
          'x-request-id': headers['x-request-id'],
        }),
      }),
    ],
    controllers: [Sales],
  })
  class ShopModule {
    configure(consumer: MiddlewareConsumer) {
      consumer.apply(markEncoding).forRoutes(Sales);
    }
  }

  beforeAll(async () => {
    shop.app = await createTestApp(ShopModule);
    shop.db = shop.app.get(DataSource);
  });
  afterAll(() => shop.app?.close());
  beforeEach(async () => {
    Object.assign(shop, { key: randomUUID(), runs: 0, work: shop.sell });
    await shop.db.query('DELETE FROM sale; DELETE FROM waybill.request');
  });
  return shop;
}

/** A point at which a handler stops until the test lets it go on. */
export function gate() {
  const it = {} as { open: () => void; reached: Promise<void>; pass: () => Promise<void> };
  const opened = new Promise<void>((open) => (it.open = open));
  it.reached = new Promise((reach) => (it.pass = () => (reach(), opened)));
  return it;
}
