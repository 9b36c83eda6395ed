import colors from 'picocolors';
import type { Reporter } from './stack.js';

const OWN_LABEL = 'waybill';
const PALETTE = [colors.cyan, colors.magenta, colors.blue, colors.yellow, colors.green];

/** Prints every process's lines behind a label of its own colour. */
export class Terminal implements Reporter {
  private readonly labels: string[] = [];
  private width = OWN_LABEL.length;

  /** Lines up the labels that are known in advance. */
  expect(labels: string[]): void {
    this.labels.push(...labels);
    this.width = Math.max(this.width, ...labels.map((label) => label.length));
  }

  progress(message: string): void {
    this.print(
      colors.bold,
      OWN_LABEL,
      `${message} ${colors.dim(`(${process.uptime().toFixed(1)} s)`)}`,
    );
  }

  notice(message: string): void {
    this.print(colors.bold, OWN_LABEL, message);
  }

  problem(message: string): void {
    for (const line of message.split('\n')) this.print(colors.red, OWN_LABEL, line);
  }

  line(label: string, line: string): void {
    const colour = PALETTE[this.labels.indexOf(label) % PALETTE.length] ?? colors.dim;
    this.print(colour, label, line);
  }

  private print(colour: (text: string) => string, label: string, line: string): void {
    console.log(`${colour(`${label.padEnd(this.width)} |`)} ${line}`);
  }
}

/** An aligned list of names and addresses, set off from the log around it. */
export function printAddresses(heading: string, rows: [string, string][]): void {
  const width = Math.max(...rows.map(([name]) => name.length));
  const lines = rows.map(([name, address]) => `  ${name.padEnd(width)}  ${colors.cyan(address)}`);
  console.log(['', colors.bold(colors.green(heading)), '', ...lines, ''].join('\n'));
}
