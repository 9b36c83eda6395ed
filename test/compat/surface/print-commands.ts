// Runs inside a checkout, and prints what a program's `--help` pages would list. Asking for each
// page would take a process each.
import { Command } from 'commander';
import { writeSync } from 'node:fs';
import { resolve } from 'node:path';

const [title, file] = process.argv.splice(2);

function* factsOf(command: Command, name: string): Generator<string> {
  yield `command ${name}`;
  for (const [index, { required, variadic }] of command.registeredArguments.entries()) {
    yield `command ${name} takes argument ${index + 1}`;
    if (variadic) yield `command ${name} takes any number of arguments`;
    if (required) yield `command ${name} requires argument ${index + 1}`;
  }
  for (const option of command.options) {
    const flag = `flag ${name} ${option.long}`;
    yield flag;
    if (option.short) yield `flag ${name} ${option.short}`;
    if (option.required || option.optional) yield `${flag} takes a value`;
    if (!option.required) yield `${flag} needs no value`;
    if (option.envVar) yield `${flag} reads ${option.envVar}`;
    for (const choice of option.argChoices ?? []) yield `${flag} accepts ${choice}`;
    if (option.mandatory) yield `command ${name} requires ${option.long}`;
  }
  for (const child of command.commands) {
    for (const word of [child.name(), ...child.aliases()]) yield* factsOf(child, `${name} ${word}`);
  }
}

function print(this: Command): never {
  writeSync(1, JSON.stringify([...factsOf(this, title!)]));
  process.exit(0);
}

Object.assign(Command.prototype, { parse: print, parseAsync: print });
await import(resolve(file!));
