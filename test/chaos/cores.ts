import { cpus } from 'node:os';

/** Tells a wait from a machine that had no time to spare. */
export class Cores {
  private readonly samples = [sample()];

  constructor() {
    setInterval(() => this.samples.push(sample()), 500).unref();
  }

  /** How busy they were between two times, in per cent, other programs included. */
  busy(from: number, to: number) {
    const first = this.samples.findLast(({ at }) => at <= from) ?? this.samples[0]!;
    const last = this.samples.find(({ at }) => at > Math.max(to, first.at)) ?? sample();
    return Math.round(100 * (1 - (last.idle - first.idle) / (last.all - first.all || 1)));
  }
}

function sample() {
  const times = cpus().map((core) => core.times);
  const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
  return {
    at: Date.now(),
    idle: sum(times.map(({ idle }) => idle)),
    all: sum(times.flatMap((core) => Object.values(core))),
  };
}
