import { expect, it, onTestFinished, vi } from 'vitest';
import { pgAnchors } from './portable-config.js';

it("finds the library's file without having a stack printed", () => {
  const stock = Reflect.get(Error, 'prepareStackTrace');
  onTestFinished(() => void (Error.prepareStackTrace = stock));
  const print = (Error.prepareStackTrace = vi.fn());

  expect(pgAnchors()[0]).toMatch(/internals\/portable-config\.ts$/);
  expect(print).not.toHaveBeenCalled();
  expect(Reflect.get(Error, 'prepareStackTrace')).toBe(print);
});
