import { expect, test } from 'vitest';
import { partitionOf } from './partition.js';

// The keys and hashes of testMurmur2, in Apache Kafka's UtilsTest.
test.for([
  ['21', -973932308],
  ['foobar', -790332482],
  ['a-little-bit-long-string', -985981536],
  ['a-little-bit-longer-string', -1486304829],
  ['lkjh234lh9fiuh90y23oiuhsafujhadof229phr9h19h89h8', -58897971],
  ['abc', 479470107],
] as const)("%s goes where Kafka's Java client sends it", ([key, hash]) => {
  expect(partitionOf(key, 2 ** 31)).toBe(hash & 0x7fffffff);
  expect(partitionOf(key, 100)).toBe((hash & 0x7fffffff) % 100);
});
