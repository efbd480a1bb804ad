// A repository's address. The grammar is narrow, so that no address is a flag, a local path or another transport.

interface Address {
  /** All that comes before the path, as it was written. */
  server: string;
  host: string;
  /** Undefined over SSH, whose port says nothing of which web server it is. */
  webPort?: string;
  path: string[];
}

const HOST = String.raw`(?<host>[a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])`;
const USER = String.raw`\w[\w.-]*@`;
const PORT = String.raw`(?::(?<port>\d{1,5}))?`;
const SERVERS = [
  `(?<web>https?)://${HOST}${PORT}(?:/|$)`,
  `ssh://(?:${USER})?${HOST}${PORT}(?:/|$)`,
  `${USER}${HOST}:/?`,
].map((pattern) => new RegExp(`^${pattern}`, 'i'));
const SEGMENT = /^(?!\.\.?$)[\w.~+][\w.~+-]*$/;

function parse(url: string): Address | undefined {
  const match = SERVERS.map((pattern) => pattern.exec(url)).find(Boolean);
  if (!match) return undefined;
  const { web, host = '', port = '' } = match.groups ?? {};
  const path = url.slice(match[0].length).split('/').filter(Boolean);
  if (!path.every((segment) => SEGMENT.test(segment))) return undefined;
  const server = /[:/]$/.test(match[0]) ? match[0] : `${match[0]}/`;
  return { server, host: host.toLowerCase(), webPort: web && port.replace(/^(80|443)$/, ''), path };
}

const namesOf = ({ path }: Address): string[] => path.map((name) => name.toLowerCase().replace(/\.git$/, ''));

function isUnder(address: Address, owner: Address): boolean {
  const ports = new Set([address.webPort, owner.webPort].filter((port) => port !== undefined));
  const names = namesOf(address);
  return address.host === owner.host && ports.size < 2 && namesOf(owner).every((name, at) => name === names[at]);
}

/** What is wrong with a repository's URL, or with `isOwner` an owner's. It never repeats the URL, which may hold a secret. */
export function repoUrlFault(url: string, isOwner = false): string | undefined {
  if (/^\w+:\/\/[^/]*@/.test(url) && !parse(url)) {
    return "cannot hold a user name or a password. Take them out: a runner logs in with its owner's git credentials.";
  }
  const address = parse(url);
  if (address && (isOwner || address.path.length > 0)) return undefined;
  return 'must be a clone URL, such as https://github.com/OWNER/NAME or git@github.com:OWNER/NAME. For a folder, use cwd.';
}

/** Whether two URLs name one repository, over HTTPS or SSH, in any letter case, and with or without `.git`. */
export function isSameRepository(one: string, other: string): boolean {
  const [a, b] = [parse(one), parse(other)];
  return a !== undefined && b !== undefined && isUnder(a, b) && isUnder(b, a);
}

/** How a runner reaches a repository that one of `allowed` covers: in its owner's spelling, which their login fits. */
export function allowedUrl(allowed: readonly string[], url: string): string | undefined {
  const address = parse(url);
  const owner = address && allowed.map(parse).find((each) => each && isUnder(address, each));
  return owner && owner.server + [...owner.path, ...address.path.slice(owner.path.length)].join('/');
}

/** The same for each way to write a URL that has one server part. */
export function repoKey(url: string): string {
  const address = parse(url);
  return address ? [address.host, address.webPort, ...namesOf(address)].filter(Boolean).join('/') : url;
}

export const withoutLogin = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/i, '$1');

/** Where a user may give a folder or a URL: whether they meant a URL, be it a good one or not. */
export const looksLikeUrl = (typed: string): boolean => /^(\w+:\/\/|[\w.-]+@[^/]+:)/.test(typed.trim());
