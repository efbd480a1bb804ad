// The proxy that the environment asks for, read as curl reads it.
import type { Agent } from 'node:http';
import { BlockList, isIP } from 'node:net';

export type Variables = Record<string, string | undefined>;

const bare = (host: string) => host.replace(/^\[|\]$/g, '');

function isInRange(address: string, range: string): boolean {
  const [network = '', bits] = range.split('/');
  const version = isIP(network);
  if (version !== isIP(address) || !(Number(bits) <= (version === 4 ? 32 : 128))) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Math.abs(Math.trunc(Number(bits))), family);
  return list.check(address, family);
}

/** An entry is `*`, a domain with all under it, an address, a range of addresses, or `HOST:PORT`. */
function isExempt({ hostname, port, protocol }: URL, noProxy = ''): boolean {
  const host = bare(hostname);
  const spellings = [host, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return (noProxy.toLowerCase().match(/[^\s,]+/g) ?? []).some((entry) => {
    if (entry.includes('/')) return isIP(host) !== 0 && isInRange(host, entry);
    const domain = entry.replace(/^\*?\.|^\[(.*)\]$/, '$1');
    return entry === '*' || spellings.some((spelling) => `.${spelling}`.endsWith(`.${domain}`));
  });
}

/** A local plane is always reached directly: a proxy elsewhere could not find it, and would read the token. */
export function proxyFor(address: string, variables: Variables): URL | undefined {
  const url = new URL(address);
  const setName = (name: string) => [name, name.toUpperCase()].find((each) => variables[each]?.trim());
  const name = setName(`${url.protocol.slice(0, -1)}_proxy`) ?? setName('all_proxy');
  const isLocalPlane = url.protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (!name || isLocalPlane || isExempt(url, variables[setName('no_proxy') ?? 'no_proxy'])) return undefined;

  const proxy = variables[name]?.trim().replace(/^(?!\w+:\/\/)/, 'http://') ?? '';
  if (/^(https?|socks(4a?|5h?)?):/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  // The value is not quoted, since it may hold a password.
  throw new Error(`${name} is not the URL of an HTTP or SOCKS proxy. Correct it, or add ${url.hostname} to NO_PROXY`);
}

const isSocks = ({ protocol }: URL) => protocol.startsWith('socks');

/** For https and for WebSockets. The packages load only where there is a proxy. */
export async function tunnelThrough(proxy: URL, address: string): Promise<Agent> {
  const tls = await import('node:tls');
  const agent = isSocks(proxy)
    ? new (await import('socks-proxy-agent')).SocksProxyAgent(proxy)
    : new (await import('https-proxy-agent')).HttpsProxyAgent(proxy);
  // Left to itself, the agent holds the certificate of a plane at an IP address against another name.
  const host = bare(new URL(address).hostname);
  agent.options.checkServerIdentity = (_, certificate) => tls.checkServerIdentity(host, certificate);
  return agent;
}

export const relayThrough = async (proxy: URL, address: string): Promise<Agent> =>
  isSocks(proxy) ? tunnelThrough(proxy, address) : new (await import('http-proxy-agent')).HttpProxyAgent(proxy);
