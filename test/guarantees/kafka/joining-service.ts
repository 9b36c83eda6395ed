// A process for shutdown-during-a-join.spec.ts. It prints a line if its handler ever runs.
import { Controller, Module } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { ServiceModule } from '@app/platform/service';
import { launchService } from '../../../libs/platform/src/service/start-service.js';

@Controller()
class Handler {
  @EventPattern(process.env.TOPIC)
  handle() {
    console.log('handled');
  }
}

@Module({ imports: [ServiceModule.forRoot({ name: process.env.SERVICE })], controllers: [Handler] })
class AppModule {}

const { close } = await launchService(AppModule, process.env);
// No process.exit(): a socket or a timer left behind would keep the process alive.
process.once('SIGTERM', () => void close());
