// A value arrives as it was sent, or is refused: through the gateway, between services and back.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Module } from '@nestjs/common';
import {
  Args,
  Directive,
  Field,
  Float,
  ID,
  InputType,
  ObjectType,
  Parent,
  Query,
  registerEnumType,
  ResolveField,
  Resolver,
  ResolveReference,
} from '@nestjs/graphql';
import { GraphQLScalarType, type IntValueNode } from 'graphql';
import { inspect } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';
import { startGateway, startSubgraph } from './fixtures/apps.js';
import { post } from './fixtures/client.js';

const BIG = '9007199254740993';
const LONG = '2.718281828459045235';

enum Status {
  OPEN = 0,
  SETTLED = 'settled',
}
registerEnumType(Status, { name: 'Status' });

const Json = new GraphQLScalarType({ name: 'Json' });
const Long = new GraphQLScalarType({
  name: 'Long',
  parseValue: (value) => BigInt(value as string),
  parseLiteral: (node) => BigInt((node as IntValueNode).value),
});

const KEY = '@key(fields: "serial day")';
const inPayments = { registerIn: () => PaymentsModule };
const inAudit = { registerIn: () => AuditModule };

@ObjectType()
@Directive('@shareable')
class Step {
  @Field(() => Status) status!: Status;
  @Field(() => Date, { nullable: true }) at!: Date | null;
}

@ObjectType(inPayments)
@Directive(KEY)
class Payment {
  @Field(() => Long) serial!: bigint;
  @Field() day!: Date;
  @Field(() => Status, { name: 'state' }) status!: Status;
  @Field(() => [Step]) steps!: Step[];
}

@InputType(inPayments)
class Given {
  @Field(() => ID, { nullable: true }) id?: string;
  @Field(() => [Float], { nullable: true }) floats?: number[];
  @Field(() => Long, { nullable: true }) long?: bigint;
  @Field(() => Json, { nullable: true }) json?: unknown;
}

const payment: Payment = {
  serial: BigInt(BIG),
  day: new Date('+010000-01-01T00:00:00Z'),
  status: Status.SETTLED,
  steps: [
    { status: Status.OPEN, at: new Date(0) },
    { status: Status.SETTLED, at: null },
  ],
};

@Resolver()
class PaymentsResolver {
  @Query(() => Payment)
  payment() {
    return payment;
  }

  @Query(() => String)
  show(@Args('given') given: Given) {
    return inspect(Object.values(given)[0]);
  }
}

@Module({ providers: [PaymentsResolver] })
class PaymentsModule {}

@ObjectType('Payment', inAudit)
@Directive(KEY)
class AuditedPayment {
  @Field(() => Long) serial!: bigint;
  @Field() day!: Date;
  @Field(() => Status, { name: 'state' }) @Directive('@external') status!: Status;
  @Field(() => [Step]) @Directive('@external') steps!: Step[];
}

const audited: object[] = [];

@Resolver(() => AuditedPayment)
class AuditResolver {
  @ResolveReference()
  reference(@Parent() { serial, day }: AuditedPayment) {
    return Object.freeze({ serial, day, own: true });
  }

  @ResolveField(() => Boolean, { nullable: true })
  @Directive('@requires(fields: "state steps { status at }")')
  isSettled(@Parent() parent: AuditedPayment) {
    audited.push(parent);
    return parent.status === Status.SETTLED;
  }
}

@Module({ providers: [AuditResolver] })
class AuditModule {}

const urls = { payments: '', audit: '', gateway: '' };
const database = await createTestDatabase();
const closes: (() => Promise<void>)[] = [];

beforeAll(async () => {
  const files = { 'services.json': JSON.stringify({ payments: { port: 1 }, audit: { port: 2 } }) };
  for (const [name, module] of Object.entries({ payments: PaymentsModule, audit: AuditModule })) {
    const { url, close } = await startSubgraph([module], { DATABASE_URL: database.url });
    closes.push(close);
    urls[name] = url;
    files[`apps/${name}/schema.graphql`] = (
      await post(url, '{ _service { sdl } }')
    ).data._service.sdl;
  }
  const env = { PAYMENTS_URL: urls.payments, AUDIT_URL: urls.audit };
  urls.gateway = (await startGateway(files, env)).url;
});

afterAll(async () => {
  await Promise.all(closes.map((close) => close()));
  await database.drop();
});

// Both deal in text, which JSON.parse and JSON.stringify would round.
async function byHttp(url: string, body: string) {
  const headers = { 'content-type': 'application/json' };
  return (await fetch(`${url}/graphql`, { method: 'POST', headers, body })).text();
}

async function bySocket(url: string, body: string) {
  const socket = new WebSocket(`${url}/graphql`, 'graphql-transport-ws');
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  socket.send('{"type":"connection_init"}');
  await once(socket, 'message');
  socket.send(`{"type":"subscribe","id":"${randomUUID()}","payload":${body}}`);
  return String((await once(socket, 'message'))[0]);
}

test("keys and required fields come as the owner's resolver has them", async () => {
  expect(await post(urls.gateway, '{ payment { isSettled day } }')).toEqual({
    status: 200,
    data: { payment: { isSettled: true, day: payment.day.toISOString() } },
  });
  expect(audited).toMatchObject([{ ...payment, own: true }]);
});

test('a required value that the service does not know fails its own entity', async () => {
  const key = { __typename: 'Payment', serial: 1, day: new Date(0), steps: [] };
  const { data, errors } = await post(
    urls.audit,
    'query ($keys: [_Any!]!) { _entities(representations: $keys) { ... on Payment { isSettled } } }',
    { keys: ['VOID', 'OPEN'].map((state) => ({ ...key, state })) },
  );
  expect(data._entities).toEqual([null, { isSettled: false }]);
  expect(errors).toMatchObject([{ message: expect.stringMatching(/^Payment.state: .*VOID/) }]);
});

describe.each([
  ['gateway', 'HTTP', byHttp],
  ['gateway', 'a socket', bySocket],
  ['payments', 'HTTP', byHttp],
  ['payments', 'a socket', bySocket],
] as const)('at %s over %s', (target, _, send) => {
  const ask = (query: string, variables = '{}') =>
    send(urls[target], `{"query":${JSON.stringify(query)},"variables":${variables}}`);
  const asVariable = (field: string, value: string) =>
    ask('query ($it: Given!) { show(given: $it) }', `{"it": {"${field}": ${value}}}`);
  const asLiteral = (field: string, value: string) =>
    ask(`{ show(given: { ${field}: ${value.replace('"a"', 'a')} }) }`);

  test('a number arrives whole, or as the nearest double for a Float', async () => {
    for (const [field, value, shown] of [
      ['id', BIG, `'${BIG}'`],
      ['long', `"${BIG}"`, `${BIG}n`],
      [
        'floats',
        `[${LONG}, 0.10000000000000001, 5.9722e24]`,
        '[ 2.718281828459045, 0.1, 5.9722e+24 ]',
      ],
      ['json', '[0.30000000000000004, 1e21]', '[ 0.30000000000000004, 1e+21 ]'],
    ] as const) {
      expect(await asVariable(field, value)).toContain(`"show":"${shown}"`);
      expect(await asLiteral(field, value)).toContain(`"show":"${shown}"`);
    }
  });

  test('one that would change is refused', async () => {
    for (const [field, value, path] of [
      ['floats', `[1, ${BIG}]`, 'it.floats[1]'],
      ['json', `{"a": [${BIG}]}`, 'it.json.a[0]'],
      ['json', LONG, 'it.json'],
      ['json', '[1e999]', 'it.json[0]'],
    ] as const) {
      expect(await asVariable(field, value)).toContain(`"field":"${path}"`);
      expect(await asLiteral(field, value)).toContain('cannot be read exactly');
    }
    // A double prints as these digits, and yet is another integer.
    for (const value of [BIG, '1152921504606847000']) {
      expect(await asVariable('long', value)).toContain('"code":"BAD_USER_INPUT"');
      const inline = target === 'gateway' ? 'cannot be read exactly' : `${value}n`;
      expect(await asLiteral('long', value)).toContain(inline);
    }
  });

  test('an answer keeps its digits', async () => {
    expect(await ask('{ payment { serial } }')).toContain(`{"serial":${BIG}}`);
  });
});
