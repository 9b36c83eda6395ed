import { Directive, Field, ID, ObjectType } from '@nestjs/graphql';

/** The `transports` service owns this type. Here it is only an id to add fields to. */
@ObjectType({ description: 'One journey of one vehicle through its stops.' })
@Directive('@key(fields: "id")')
export class Transport {
  @Field(() => ID, { description: 'A UUID, which follows from the reference.' })
  id!: string;
}
