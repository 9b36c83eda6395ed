// The app.module.ts of a real service, which logs the entries that it is sent.
import { OnMessage } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { defineExternalTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { z } from 'zod';

// The longest name that Kafka allows. Though it is external, the stack has it created.
export const Entries = defineExternalTopic('_Entries.'.padEnd(249, 'x'), {
  schema: z.object({ text: z.string() }),
  key: () => 'all',
});

@Controller()
class EntriesHandler {
  @OnMessage(Entries)
  handle(@Payload() { text }: { text: string }) {
    console.log(`entered ${text}`);
  }
}

@Module({
  imports: [ServiceModule.forRoot({ name: 'ledger', publishes: [Entries] })],
  controllers: [EntriesHandler],
})
export class AppModule {}
