import { expect, test } from 'vitest';
import { Environment } from '../settings/environment.js';
import { KafkaSettings } from './kafka-settings.js';

const read = (values) => new KafkaSettings(new Environment({ KAFKA_BROKERS: 'a:1', ...values }));

test('brokers may be listed with spaces and a trailing comma', () => {
  expect(read({ KAFKA_BROKERS: ' a:1, b:2,' }).KAFKA_BROKERS).toEqual(['a:1', 'b:2']);
});

test.each([
  [
    { KAFKA_HEARTBEAT_INTERVAL: '5s' },
    'KAFKA_HEARTBEAT_INTERVAL 5s exceeds a third of KAFKA_SESSION_TIMEOUT 10s',
  ],
  [{ KAFKA_MAX_POLL_INTERVAL: '5s' }, 'KAFKA_MAX_POLL_INTERVAL is shorter than'],
  [{ KAFKA_SESSION_TIMEOUT: '10000' }, 'KAFKA_SESSION_TIMEOUT: expected a duration with its unit'],
  [{ KAFKA_BROKERS: 'kafka://a:1' }, 'KAFKA_BROKERS: expected host:port'],
  [{ KAFKA_SASL_USERNAME: 'me' }, 'must be set together'],
  [{ KAFKA_TLS: 'true', KAFKA_TLS_CA_FILE: 'missing.pem' }, 'KAFKA_TLS_CA_FILE: no such file'],
])('%o is refused', (values, problem) => {
  expect(() => read(values)).toThrow(problem);
});
