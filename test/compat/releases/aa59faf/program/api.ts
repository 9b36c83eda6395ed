// The ledger with a GraphQL API.
import {
  ApiError,
  Changes,
  Connection,
  defineLoader,
  lastLoader,
  listLoader,
  Lookahead,
  PageArgs,
  paginate,
  RequestContext,
  rowLoader,
  SubgraphModule,
  validate,
  type Loader,
  type Page,
} from '@app/platform/graphql';
import { Module } from '@nestjs/common';
import { Args, Context, Field, Int, ObjectType, Parent, Query } from '@nestjs/graphql';
import { ResolveField, Resolver } from '@nestjs/graphql';
import { z } from 'zod';
import { Entry, LedgerModule } from './ledger.js';

@ObjectType()
class Line {
  @Field(() => String) key!: string;
  @Field(() => Int) n!: number;
}

@ObjectType()
class LineConnection extends Connection(Line) {}

const bySerial: Loader<Entry | null> = rowLoader(Entry, 'serial');
const byKey = listLoader(Entry, 'key', { orderBy: 'serial' });
const latest = lastLoader(Entry, 'key', { orderBy: 'serial' });
const length = defineLoader(z.string(), async (_, keys) => {
  return new Map(keys.map((key) => [key, key.length]));
});

@Resolver(() => Line)
class LineResolver {
  constructor(private readonly changes: Changes) {}

  @Query(() => Line)
  async line(
    @Args('serial', { type: () => Int }, validate(z.int().positive())) serial: number,
    @Context() context: RequestContext,
  ): Promise<Line> {
    const entry = await bySerial.load(context, serial);
    if (!entry) throw new ApiError('NOT_FOUND', `None for ${context.caller.subject}`, { serial });
    await context.db.transaction((tx) => this.changes.announce(tx, Entry, serial));
    return entry;
  }

  @Query(() => LineConnection)
  lines(@Args() args: PageArgs, @Context() { db }: RequestContext): Promise<Page<Entry>> {
    return paginate(db, Entry, args, {
      where: { key: 'a' },
      orderBy: ['serial'],
      direction: 'DESC',
    });
  }

  @Query(() => Line)
  @Lookahead('key', { all: byKey })
  named(@Args('key', { type: () => String }) key: string): Line {
    return { key, n: 0 };
  }

  @ResolveField(() => [Line])
  all(@Parent() { key }: Line, @Context() context: RequestContext): Promise<Line[]> {
    return byKey.load(context, key);
  }

  @ResolveField(() => [Line])
  last(@Parent() { key }: Line, @Context() context: RequestContext): Promise<Line[]> {
    return latest.load(context, key, { last: 1 });
  }

  @ResolveField(() => Int, { nullable: true })
  length(@Parent() { key }: Line, @Context() context: RequestContext): Promise<number | null> {
    return length.load(context, key);
  }
}

@Module({ imports: [LedgerModule, SubgraphModule.forRoot()], providers: [LineResolver] })
export class ApiModule {}
