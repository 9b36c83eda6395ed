import { Directive, Field, ID, ObjectType } from '@nestjs/graphql';

/** The `transports` service owns this type. Here it is only an id to add fields to. */
@ObjectType()
@Directive('@key(fields: "id")')
export class Transport {
  @Field(() => ID)
  id!: string;
}
