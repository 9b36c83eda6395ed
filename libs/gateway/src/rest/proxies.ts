import type { IncomingMessage } from 'node:http';
import { BlockList, isIPv6 } from 'node:net';
import { Injectable } from '@nestjs/common';
import { ProxiesSettings } from './proxies.settings.js';

const SET_BY_PROXIES = /^(x-forwarded-.*|forwarded|x-real-ip)$/;

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');

/** Where a request came from. Only the proxies in `TRUSTED_PROXIES` are believed about that. */
@Injectable()
export class Proxies {
  // Not Express's proxy-addr, which refuses the range 0.0.0.0/0.
  private readonly trusted = new BlockList();

  constructor({ TRUSTED_PROXIES }: ProxiesSettings) {
    for (const network of TRUSTED_PROXIES) {
      const [address = '', bits] = network.split('/');
      if (bits) this.trusted.addSubnet(address, Number(bits), familyOf(address));
      else this.trusted.addAddress(address, familyOf(address));
    }
  }

  /** Drops what a client has said of itself in the proxies' headers, and adds what the gateway sees. */
  readonly correctHeaders = ({ headers, socket }: IncomingMessage): void => {
    const peer = socket.remoteAddress ?? '';
    if (!this.trusts(peer)) {
      for (const name in headers) if (SET_BY_PROXIES.test(name)) delete headers[name];
    }
    const hops = [...(String(headers['x-forwarded-for'] ?? '').match(/[^\s,]+/g) ?? []), peer];
    // Each proxy adds the address that it saw, so all before the last stranger is that one's claim.
    const client = hops.findLastIndex((address) => !this.trusts(address));
    headers['x-forwarded-for'] = hops.slice(Math.max(client, 0)).join(', ');
    headers['x-forwarded-proto'] ??= 'encrypted' in socket ? 'https' : 'http';
    if (headers.host) headers['x-forwarded-host'] ??= headers.host;
  };

  private trusts(address: string): boolean {
    return this.trusted.check(address, familyOf(address));
  }
}
