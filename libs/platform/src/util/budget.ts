import { Fifo } from './fifo.js';

export interface Turn {
  /** Says that the holder is getting on, so that its patience starts anew. */
  renew(): void;
  end(): void;
}

export interface Patience {
  ms: number;
  /** What the holders need next. While that has no free turn, another holder would only wait too. */
  next?: Budget;
}

/**
 * A number of turns, which are given in the order that they were asked for. A holder that is silent
 * for the `patience` goes on, but no longer keeps the next one waiting.
 */
export class Budget {
  private readonly waiting = new Fifo<(turn: Turn) => void>();
  private counted = 0;
  private takers = 0;

  constructor(
    private readonly turns: number,
    private readonly patience?: Patience,
  ) {}

  /** 1 while there are turns for all, and less the more there are who hold one or wait. */
  get share(): number {
    return Math.min(1, this.turns / this.takers);
  }

  get isFree(): boolean {
    return this.counted < this.turns;
  }

  take(): Promise<Turn> {
    this.takers++;
    return new Promise((resolve) => {
      this.waiting.push(resolve);
      this.serve();
    });
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    const turn = await this.take();
    try {
      return await work();
    } finally {
      turn.end();
    }
  }

  private serve(): void {
    for (let next; this.isFree && (next = this.waiting.first);) {
      this.waiting.dropFirst();
      next(this.newTurn());
    }
  }

  private newTurn(): Turn {
    let counts = false;
    let timer: NodeJS.Timeout | undefined;
    const standAside = (): void => {
      if (counts) this.counted--;
      counts = false;
      clearTimeout(timer);
      this.serve();
    };
    const lapse = (): void => {
      if (this.patience?.next?.isFree === false) timer?.refresh();
      else standAside();
    };
    const renew = (): void => {
      if (!counts) this.counted++;
      counts = true;
      clearTimeout(timer);
      if (this.patience) timer = setTimeout(lapse, this.patience.ms).unref();
    };
    const end = (): void => {
      this.takers--;
      standAside();
    };
    renew();
    return { renew, end };
  }
}
