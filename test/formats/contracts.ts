// The manual's examples.
import { defineExternalTopic, int64, isoDate } from '@app/platform/topic';
import { z } from 'zod';

export const Customers = defineExternalTopic('crm.customers', {
  format: 'avro',
  schema: z.object({
    id: int64,
    email: z.string().nullable(),
    joined_at: isoDate,
    // Version 1 of their schema has no such field.
    tier: z.enum(['BASIC', 'GOLD']).default('BASIC'),
  }),
});

export const Invoices = defineExternalTopic('finance.invoices', {
  format: 'protobuf',
  schema: z.object({ customer_id: int64, cents: z.int() }),
  key: (invoice) => String(invoice.customer_id),
  writer: {
    schema: 'syntax = "proto3"; message Invoice { int64 customer_id = 1; int32 cents = 2; }',
  },
});
