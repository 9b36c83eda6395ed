import dns from 'node:dns/promises';
import { isIP } from 'node:net';

/** One place where a service answers. There may be a balancer behind it. */
export interface Instance {
  /** With no slash at the end. */
  url: string;
  /** For the `Host` header: the name and port as they were configured. */
  host: string;
}

/**
 * The instances behind one configured URL: one for each address of its host name, which is how a
 * headless Kubernetes Service and Compose list them.
 */
export class Discovery {
  instances: Instance[];
  private readonly byName: Instance;
  private lookup: Promise<void> | undefined;

  constructor(url: string) {
    this.byName = { url, host: new URL(url).host };
    this.instances = [this.byName];
  }

  /** Looks the name up again. A slow name server is asked only once at a time. */
  refresh(): Promise<void> {
    return (this.lookup ??= this.lookUp().finally(() => (this.lookup = undefined)));
  }

  private async lookUp(): Promise<void> {
    const { protocol, hostname } = new URL(this.byName.url);
    // A certificate is for the name, so TLS goes by it.
    if (protocol === 'https:' || hostname.startsWith('[') || isIP(hostname)) return;
    try {
      const found = await dns.lookup(hostname, { all: true });
      this.instances = [...new Set(found.map(({ address }) => address))].map((it) => this.at(it));
    } catch (error) {
      // Addresses outlast a name server's outage, but not the name: others may be given them next.
      if ((error as NodeJS.ErrnoException).code === 'ENOTFOUND') this.instances = [this.byName];
    }
  }

  private at(address: string): Instance {
    const url = new URL(this.byName.url);
    url.hostname = isIP(address) === 6 ? `[${address}]` : address;
    return { ...this.byName, url: url.href.replace(/\/$/, '') };
  }
}
