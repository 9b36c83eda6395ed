import { TRANSPORT_STATUS_TYPE, TransportStatus } from '@app/contracts';
import { Directive, Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';

registerEnumType(TransportStatus, TRANSPORT_STATUS_TYPE);

/** The `transports` service owns this type. Here it has only what the added field needs. */
@ObjectType({ description: 'One journey of one vehicle through its stops.' })
@Directive('@key(fields: "id")')
export class Transport {
  @Field(() => ID, { description: 'A UUID, which follows from the reference.' })
  id!: string;

  @Field(() => TransportStatus, { description: 'How far it has come.' })
  @Directive('@external')
  status?: TransportStatus;
}
