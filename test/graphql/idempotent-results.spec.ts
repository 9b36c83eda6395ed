// A repeat of a mutation gets what the first caller got, or is told that the answer was not kept.
import { SubgraphModule } from '@app/platform/graphql';
import { Idempotent, ServiceModule } from '@app/platform/service';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { Module, RequestTimeoutException } from '@nestjs/common';
import { createUnionType, Field, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { getDataSourceToken, TypeOrmModule } from '@nestjs/typeorm';
import { GraphQLError, GraphQLScalarType } from 'graphql';
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { DataSource, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { afterAll, beforeAll, expect, test } from 'vitest';

class Cents {
  constructor(readonly amount: number) {}
  format() {
    return `${this.amount}c`;
  }
}

const serialize = (it: unknown) => (it as Cents).format();
const parseValue = (it: unknown) => new Cents(parseInt(String(it)));
const Money = new GraphQLScalarType({ name: 'Money', serialize, parseValue });
const Price = new GraphQLScalarType({ name: 'Price', serialize });
const Json = new GraphQLScalarType({ name: 'Json' });

@Entity('bill')
@ObjectType()
class Bill {
  @PrimaryGeneratedColumn() id!: number;
  @Field(() => Money, { nullable: true }) total?: Cents;
  @Field(() => Price, { nullable: true }) price?: Cents;
  @Field(() => Json, { nullable: true }) extra?: unknown;
  @Field(() => [String], { nullable: 'itemsAndList' }) lines?: unknown[];
}

const Billed = createUnionType({ name: 'Billed', types: () => [Bill], resolveType: () => Bill });

let app: TestApp;
let result: () => unknown;

@Resolver()
class Bills {
  @Query(() => Boolean)
  isOpen() {
    return true;
  }

  @Mutation(() => Billed)
  @Idempotent()
  async bill() {
    await app.get(DataSource).query('INSERT INTO bill DEFAULT VALUES');
    return result();
  }
}

@Module({
  imports: [
    TypeOrmModule.forRoot({ type: 'postgres', entities: [Bill], synchronize: true, poolSize: 1 }),
    ServiceModule.forRoot({ name: 'bills', dataSource: getDataSourceToken() }),
    SubgraphModule.forRoot(),
  ],
  providers: [Bills],
})
class BillsModule {}

beforeAll(async () => void (app = await createTestApp(BillsModule)));
afterAll(() => app?.close());

async function twice(give: () => unknown) {
  result = give;
  const json = { query: 'mutation { bill { ... on Bill { total price extra lines } } }' };
  const headers = { 'idempotency-key': randomUUID() };
  const ask = async (): Promise<unknown> =>
    (await app.as({ subject: 'ann' }).fetch('/graphql', { json, headers })).json();
  return [await ask(), await ask()];
}

const bill = (values: Partial<Bill>) => Object.assign(new Bill(), values);
const fail = (error: Error) => () => Promise.reject(error);
const GONE = { errors: [{ extensions: { code: 'GONE', committed: true } }] };

class Account {
  name = 'ann';
  secret = 'hidden';
  toJSON() {
    return { name: this.name };
  }
}

test.each<[string, () => unknown]>([
  ["an entity's scalar in a union", () => bill({ total: new Cents(5) })],
  ["a plain object's scalar in a union", () => ({ total: new Cents(5) })],
  ['what toJSON leaves of a value in a scalar', () => bill({ extra: { of: [new Account()] } })],
])('a repeat gets %s', async (_, give) => {
  const [first, repeat] = await twice(give);
  expect(first).not.toHaveProperty('errors');
  expect(repeat).toEqual(first);
});

test.each<[string, () => unknown]>([
  ['a scalar that cannot read what it writes', () => bill({ price: new Cents(5) })],
  ['an error among the items of a list', () => bill({ lines: [new Error('No ink')] })],
  // Vitest fails the run if the second is left unhandled, which would end a service.
  [
    'a promise that fails while another is awaited',
    () => bill({ lines: [setImmediate('pen'), Promise.reject(new Error('No ink'))] }),
  ],
  ['a timeout', fail(new RequestTimeoutException())],
  [
    'a failure that has a code',
    fail(new GraphQLError('Down', { extensions: { code: 'SERVICE_UNAVAILABLE' } })),
  ],
])('after %s, a repeat is told of the commit', async (_, give) => {
  expect((await twice(give))[1]).toMatchObject(GONE);
});
