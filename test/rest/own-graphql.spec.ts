// Resolvers that SubgraphModule does not serve are checked as routes are, or refused at boot.
import { AuthModule, type Caller, CurrentCaller, Public, Scopes } from '@app/platform/auth';
import { ApolloDriver } from '@nestjs/apollo';
import {
  Field,
  GraphQLModule,
  ObjectType,
  Query,
  ResolveField,
  Resolver,
  ResolveReference,
} from '@nestjs/graphql';
import { describe, expect, test } from 'vitest';
import { connect, post } from '../graphql/fixtures/client.js';
import { bearer, startWith } from './edge.js';

describe("under the app's own GraphQLModule", () => {
  @ObjectType()
  class Employee {
    @Field()
    name!: string;
  }

  @Resolver(() => Employee)
  class Employees {
    @Query(() => Employee)
    me(@CurrentCaller() caller: Caller) {
      return { name: caller.subject };
    }

    @Query(() => String)
    @Public()
    motto() {
      return 'Onward';
    }

    @Query(() => Number)
    @Scopes('hr')
    count() {
      return 1;
    }
  }

  @Resolver(() => Employee)
  class Salaries {
    @ResolveField(() => Number)
    @Scopes('hr')
    salary() {
      return 5;
    }

    @ResolveReference()
    byKey() {}
  }

  const graphql = (options = {}) =>
    GraphQLModule.forRoot({ driver: ApolloDriver, autoSchemaFile: true, ...options });
  const codeOf = ({ errors }: any) => errors?.[0].extensions.code;

  test('resolvers are checked, over HTTP and over a socket', async () => {
    const options = { fieldResolverEnhancers: ['guards'], subscriptions: { 'graphql-ws': true } };
    const { url } = await startWith({
      imports: [AuthModule, graphql(options)],
      providers: [Employees, Salaries],
    });
    const all = '{ count me { name salary } }';
    const data = { count: 1, me: { name: 'ann', salary: 5 } };

    expect((await post(url, '{ motto }')).data).toEqual({ motto: 'Onward' });
    expect(codeOf(await post(url, '{ me { name } }'))).toBe('UNAUTHENTICATED');
    expect(codeOf(await post(url, '{ count }', {}, await bearer()))).toBe('FORBIDDEN');
    expect(codeOf(await post(url, '{ me { salary } }', {}, await bearer()))).toBe('FORBIDDEN');
    expect((await post(url, all, {}, await bearer('hr'))).data).toEqual(data);

    const [refused, allowed] = [{}, await bearer('hr')].map((it) =>
      connect(url, it).subscribe(all),
    );
    await expect.poll(() => codeOf(refused.events[0] ?? {})).toBe('UNAUTHENTICATED');
    await expect.poll(() => allowed.events).toEqual([{ data }]);
  });

  test('those before which Nest runs no guard are refused', async () => {
    const parts = () => ({ imports: [AuthModule, graphql()], providers: [Employees, Salaries] });
    await expect(startWith(parts())).rejects.toThrow(
      /Salaries\.salary .*fieldResolverEnhancers.*Salaries\.byKey/s,
    );
    await expect(startWith({ ...parts(), closedByDefault: false })).rejects.toThrow(
      /Salaries\.salary [^\n]*$/,
    );
  });
});

// Last, because Nest's GraphQL types belong to every app of the process.
test('@Scopes is refused on a GraphQL type and on its fields', async () => {
  @ObjectType()
  class Payslip {
    @Field(() => Number)
    @Scopes('hr')
    get net() {
      return 5;
    }
  }
  await expect(startWith({})).rejects.toThrow(`${Payslip.name} is a GraphQL type`);
});
