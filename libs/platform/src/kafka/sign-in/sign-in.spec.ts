import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { Environment } from '../../settings/environment.js';
import { KafkaSettings } from '../kafka-settings.js';
import { clientCredentials } from './client-credentials.js';
import { Tokens } from './tokens.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function tokensOfAMinute() {
  const provider = vi.fn(async () => ({
    value: `token ${provider.mock.calls.length}`,
    expiresAt: new Date(Date.now() + 60_000),
  }));
  const tokens = new Tokens(provider);
  const after = async (seconds: number) => {
    vi.advanceTimersByTime(seconds * 1000);
    return (await tokens.get()).value;
  };
  return { provider, tokens, after };
}

test('a token serves for half of its life', async () => {
  const { after } = tokensOfAMinute();
  expect([await after(0), await after(29), await after(1)]).toEqual([
    'token 1',
    'token 1',
    'token 2',
  ]);
});

test('while its provider fails, a token serves to its end, and the provider is spared', async () => {
  const { provider, after } = tokensOfAMinute();
  await after(0);
  provider.mockRejectedValue(new Error('down'));
  expect(await after(59)).toBe('token 1');
  await expect(after(1)).rejects.toThrow('Cannot get a token for Kafka: down');
  expect(provider).toHaveBeenCalledTimes(2);
});

test('a token that a broker refused is replaced', async () => {
  const { tokens, after } = tokensOfAMinute();
  tokens.forget(await tokens.get());
  expect(await after(2)).toBe('token 2');
});

test.each([
  [() => new Promise(() => {}), 'did not answer within 5s'],
  [async () => 'just text', 'must resolve with { value'],
])('a provider that gives no token is named (%#)', async (provider, problem) => {
  const failure = new Tokens(provider as never).get().catch(String);
  await vi.runAllTimersAsync();
  expect(await failure).toContain(problem);
});

const url = 'https://sign-in.test/token';
const oauth = { KAFKA_SASL_MECHANISM: 'oauthbearer' };

test('a token is taken from a server that writes the fields it has no value for as null', async () => {
  const answer = { access_token: 'a', expires_in: null, error: null, error_description: null };
  const fetch = vi.spyOn(globalThis, 'fetch').mockResolvedValue(Response.json(answer));
  onTestFinished(() => fetch.mockRestore());
  expect(await clientCredentials({ url, id: 'id', secret: 'secret' })()).toEqual({ value: 'a' });
});

test.each([
  [{ KAFKA_OAUTH_TOKEN_URL: url }, 'no effect without KAFKA_SASL_MECHANISM=oauthbearer'],
  [{ ...oauth, KAFKA_OAUTH_TOKEN_URL: url }, 'must be set together'],
  [{ ...oauth, KAFKA_OAUTH_TOKEN_URL: 'sign-in.test' }, 'KAFKA_OAUTH_TOKEN_URL: Invalid URL'],
  [{ ...oauth, KAFKA_SASL_PASSWORD: 'a' }, 'oauthbearer takes KAFKA_OAUTH_CLIENT_ID'],
  [{ ...oauth, KAFKA_OAUTH_EXTENSIONS: 'a=b,c' }, 'expected name=value'],
])('settings that cannot work are refused (%#)', (variables, problem) => {
  const environment = new Environment({ KAFKA_BROKERS: 'kafka:9092', ...variables });
  expect(() => new KafkaSettings(environment)).toThrow(problem);
});
