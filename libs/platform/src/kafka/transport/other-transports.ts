import type { ModulesContainer } from '@nestjs/core';
import type { MessageHandler, Server } from '@nestjs/microservices';

/** The servers of the microservices that have been made so far. */
export function transportsOf(modules: ModulesContainer): Server[] {
  const servers: Server[] = [];
  modules
    .getRpcTargetRegistry<Server>()
    .subscribe((server) => servers.push(server))
    .unsubscribe();
  return servers;
}

/** Stops the boot if another transport would call a handler too, outside any job. */
export function checkTransport(server: Server): void {
  const { name } = server.constructor;
  for (const [pattern, first] of server.getHandlers()) {
    for (let it: MessageHandler | undefined = first; it; it = it.next as MessageHandler) {
      if (it.extras?.binding) {
        throw new Error(
          `The transport ${name} has no "transportId", so Nest gives it the handlers of jobs and ` +
            'topics too. Set that property to a symbol of its own before you connect it.',
        );
      }
      if (it.extras?.inbox) {
        throw new Error(
          `The @EventPattern of "${pattern}" has "inbox" options, but Nest gives it to the ` +
            `transport ${name}. Use @OnMessage, or do not connect that transport.`,
        );
      }
    }
  }
}
