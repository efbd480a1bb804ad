// What a confined command may reach. On Linux it has a loopback of its own, and all else goes through a proxy.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { splitHost } from '../../protocol/sandbox.ts';
import { shellWord } from '../../protocol/text.ts';
import { readOptionalText } from '../files.ts';
import { folderName } from '../workspace/worktree/records.ts';
import { type CliNeeds, hostsOfUrls } from './cli-needs.ts';
import type { Confined } from './enclosure.ts';
import { inUse, sandboxFolder } from './folders.ts';
import type { SandboxPlan } from './plan.ts';
import { mirrors } from './variables.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];
/** The library's, inside each sandbox. */
const [HTTP_PROXY_PORT, SOCKS_PORT] = [3128, 1080];

const hex = (port: number) => port.toString(16).toUpperCase().padStart(4, '0');

/** The TCP ports on which this machine's services listen. None where that cannot be told. */
export function listeningPorts(): number[] {
  const tables = ['tcp', 'tcp6'].map((name) => readOptionalText(`/proc/net/${name}`) ?? '').join('');
  return [...new Set([...tables.matchAll(/:(\w{4}) 0+:0000 0A /g)].map(([, port = '']) => Number.parseInt(port, 16)))];
}

/** Each spelling of the plane's address. */
export const planeHosts = ({ planeUrl }: SandboxPlan): string[] =>
  hostsOfUrls([planeUrl]).flatMap((host) => {
    const { name, port } = splitHost(host);
    return [host, ...(LOOPBACK.includes(name) ? LOOPBACK.map((each) => `${each}:${port}`) : [])];
  });

/** The allowed services of this machine, by their ports. */
export function localServices(hosts: string[], plan: SandboxPlan): Map<number, string> {
  const services = hosts.map(splitHost).flatMap(({ name, port }) => {
    const ports = LOOPBACK.includes(name) ? (port ?? listeningPorts()) : [];
    return [ports].flat().map((each): [number, string] => [each, name]);
  });
  const isFree = ([port, name]: [number, string]) =>
    port !== HTTP_PROXY_PORT && port !== SOCKS_PORT && !planeHosts(plan).includes(`${name}:${port}`);
  return new Map(services.filter(isFree));
}

export const networkConfig = (hosts: string[], plan: SandboxPlan): SandboxRuntimeConfig['network'] => ({
  allowedDomains: hosts,
  deniedDomains: planeHosts(plan),
  // For macOS, where a command that may listen can also reach every service on loopback.
  allowLocalBinding: hosts.some((host) => LOOPBACK.includes(host)),
});

/**
 * Shell lines for inside a sandbox on Linux. Each allowed service of this machine gets its port on the sandbox's
 * loopback, so a job's own servers need no proxy. Then they wait for the listeners, as the library does not.
 */
export function loopbackLines(services: Map<number, string>, socat: string): string[] {
  const relays = [...services].map(
    ([port, name]) =>
      `${shellWord(socat)} TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr "PROXY:127.0.0.1:${name}:${port},proxyport=${HTTP_PROXY_PORT},proxyauth=$CLOUDSDK_PROXY_USERNAME:$CLOUDSDK_PROXY_PASSWORD" </dev/null >/dev/null 2>&1 &`,
  );
  // A relay cannot take a port below 1024.
  const ports = [HTTP_PROXY_PORT, ...[...services.keys()].filter((port) => port >= 1024)];
  return [
    ...relays.map((relay) => `( ${relay} )`),
    `for port in ${ports.map(hex).join(' ')}; do`,
    '  until [[ $(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null) =~ :$port\\ 0+:0000\\ 0A || $SECONDS -gt 20 ]]; do sleep 0.005; done',
    'done',
    // The library adds the private networks, which only the proxy can reach.
    'export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1',
  ];
}

const setupHostsFile = (stateFolder: string, { project }: SandboxPlan) =>
  join(inUse(sandboxFolder(stateFolder, 'setup-hosts')), folderName('hosts', project));

/** Where the project's setups have fetched from, before any agent had a say in that. */
const setupHosts = (stateFolder: string, plan: SandboxPlan): string[] =>
  readOptionalText(setupHostsFile(stateFolder, plan))?.split('\n').filter(Boolean) ?? [];

export function noteSetupHosts(stateFolder: string, plan: SandboxPlan, reached: string[]): void {
  const known = setupHosts(stateFolder, plan);
  const lines = reached.flatMap((host) => (known.includes(host) ? [] : `\n${host}`));
  if (lines.length > 0) appendFileSync(setupHostsFile(stateFolder, plan), lines.join(''));
}

export function allowedHosts({ sandbox: plan, stateFolder, environment }: Confined, needs?: CliNeeds): string[] {
  const hosts = [...plan.hosts, ...(needs?.hosts ?? [])];
  if (plan.step !== 'setup' && plan.step !== 'later_setup') return hosts;
  const registries = hostsOfUrls(mirrors(environment).flatMap(([, urls]) => urls.split(/[,|]/)));
  return [...hosts, ...registries, ...setupHosts(stateFolder, plan)];
}
