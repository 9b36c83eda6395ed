// A service that says which pod it is, and prints each write that it carries out.
import { setTimeout as sleep } from 'node:timers/promises';
import { SubgraphModule } from '@app/platform/graphql';
import { ServiceModule, startService } from '@app/platform/service';
import { Controller, Get, Module, Param, Post } from '@nestjs/common';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';

/** Takes a moment, so that a pod is stopped with requests under way. */
async function work(write?: string) {
  if (write) console.log(`wrote ${write}`);
  await sleep(10);
  return process.env.POD!;
}

@Resolver()
class PodResolver {
  @Query(() => String)
  read() {
    return work();
  }

  @Mutation(() => String)
  write(@Args('id') id: string) {
    return work(id);
  }
}

@Controller('pod')
class PodController {
  @Get()
  read() {
    return work();
  }

  @Post(':id')
  write(@Param('id') id: string) {
    return work(id);
  }
}

@Module({
  imports: [ServiceModule.forRoot({ name: process.env.SERVICE! }), SubgraphModule.forRoot()],
  controllers: [PodController],
  providers: [PodResolver],
})
class AppModule {}

await startService(AppModule);
