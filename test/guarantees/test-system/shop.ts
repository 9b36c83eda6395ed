// Two services that both have a `Product`, and answer each other's messages.
import { currentContext } from '@app/platform/app';
import { Scopes } from '@app/platform/auth';
import { SubgraphModule } from '@app/platform/graphql';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { defineTopic } from '@app/platform/topic';
import { Controller, Injectable, Module } from '@nestjs/common';
import {
  Args,
  createUnionType,
  Directive,
  Field,
  InputType,
  Int,
  InterfaceType,
  Mutation,
  ObjectType,
  Parent,
  Query,
  registerEnumType,
  ResolveField,
  Resolver,
  ResolveReference,
} from '@nestjs/graphql';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource } from 'typeorm';
import { z } from 'zod';

const Line = z.object({ sku: z.string() });
const Orders = defineTopic('orders', { schema: Line, key: (it) => it.sku });
export const Reservations = defineTopic('reservations', { schema: Line, key: (it) => it.sku });

@InterfaceType()
abstract class Named {
  @Field() name: string;
}

@Injectable()
export class Prices {
  of(_sku: string) {
    return 1;
  }
}

function orders() {
  enum State {
    OPEN,
  }
  registerEnumType(State, { name: 'State' });

  @InputType()
  class Filter {
    @Field(() => State) state: State;
  }

  @ObjectType({ implements: Named })
  class Customer {}

  /** Only its interface leads to it. */
  @ObjectType({ implements: Named })
  class Guest extends Customer {}

  @ObjectType()
  @Directive('@key(fields: "sku")')
  class Product {
    @Field({ name: 'sku' }) code: string;
    @Field(() => Int) @Directive('@shareable') price: number;
    @Field(() => Customer, { nullable: true }) buyer?: Customer;
  }

  @Resolver(() => Product)
  class Products {
    constructor(
      private readonly db: DataSource,
      private readonly outbox: Outbox,
      private readonly prices: Prices,
    ) {}

    @Query(() => Product, { nullable: true })
    product(@Args('sku') code: string) {
      return { code, price: this.prices.of(code) };
    }

    @Query(() => Named, { nullable: true })
    visitor(@Args('filter', { nullable: true }) _filter?: Filter) {
      return Object.assign(new Guest(), { name: 'guest' });
    }

    @Mutation(() => Boolean)
    @Scopes('orders:write')
    async order(@Args('sku') sku: string) {
      await this.db.transaction((tx) => this.outbox.publish(tx, Orders, { sku }));
      return true;
    }
  }

  @Module({
    imports: [
      ServiceModule.forRoot({ name: 'orders', publishes: [Orders] }),
      SubgraphModule.forRoot(),
    ],
    providers: [Products, Prices],
  })
  class OrdersModule {}
  return OrdersModule;
}

function stock() {
  enum State {
    FULL,
  }
  registerEnumType(State, { name: 'ShelfState' });
  registerEnumType({ UNUSED: 0 }, { name: 'State' });

  @ObjectType({ implements: Named })
  class Shelf {
    @Field(() => State) state: State;
  }

  const Place = createUnionType({ name: 'Place', types: () => [Shelf] });

  @ObjectType()
  @Directive('@key(fields: "sku")')
  class Product {
    @Field() sku: string;
    @Field(() => Int) @Directive('@external') price: number;
    @Field(() => Place, { nullable: true }) place?: Shelf;
  }

  @Resolver(() => Product)
  class Products {
    @ResolveReference()
    find(product: Product) {
      return product;
    }

    @ResolveField(() => String)
    @Directive('@requires(fields: "price")')
    label(@Parent() { sku, price }: Product) {
      return `${sku} for ${price}`;
    }

    @ResolveField(() => String, { nullable: true })
    @Scopes('stock:read')
    viewer() {
      const { 'x-tenant-id': tenant, 'x-locale': locale } = currentContext();
      return `${tenant} ${locale}`;
    }

    @ResolveField(() => String, { nullable: true })
    broken() {
      throw new Error('The real cause');
    }
  }

  @Controller()
  class Handlers {
    constructor(private readonly outbox: Outbox) {}

    @OnMessage(Orders)
    async reserve(@Payload() line, @Ctx() job) {
      await job.transaction((tx) => this.outbox.publish(tx, Reservations, line));
    }
  }

  @Module({
    imports: [
      ServiceModule.forRoot({
        name: 'stock',
        publishes: [Reservations],
        propagate: ['x-tenant-id', 'x-locale'],
        contextOf: ({ caller, headers }) => ({
          'x-tenant-id': caller.claims.tenant,
          'x-locale': headers['x-locale'],
        }),
      }),
      SubgraphModule.forRoot(),
    ],
    controllers: [Handlers],
    providers: [Products],
  })
  class StockModule {}
  return StockModule;
}

export const [OrdersModule, StockModule] = [orders(), stock()];

@Module({ imports: [ServiceModule.forRoot({ name: 'mail' })] })
export class MailModule {}
