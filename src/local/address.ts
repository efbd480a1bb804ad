import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1)$/i.test(host);

export const isLoopbackUrl = (url: string): boolean => isLoopback(new URL(url).hostname.replace(/^\[|\]$/g, ''));

const isEveryAddress = (host: string) => host === '0.0.0.0' || host === '::';

/** Where a program on this machine finds a plane that listens on `host`. */
export function localUrl(host: string, port: number): string {
  const reachable = isEveryAddress(host) ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

/** Where another machine finds a plane that listens on every address, and so has a loopback `url`. */
export function networkUrl(host: string, url: string, interfaces = networkInterfaces): string | undefined {
  if (!isEveryAddress(host)) return undefined;
  const outer = Object.values(interfaces())
    .flat()
    .find((each) => each?.family === 'IPv4' && !each.internal);
  return outer && localUrl(outer.address, Number(new URL(url).port));
}

/** The system's code for why nothing can listen there, if that is so. */
async function listenFault(host: string, port: number): Promise<string | undefined> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  try {
    await once(server, 'listening');
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
  await once(server.close(), 'close');
}

/** Tries the address before workerd does, whose own complaint is a C++ trace. */
export async function checkAddress(host: string, port: number): Promise<void> {
  let code = await listenFault(host, port);
  // A killed workerd counts as dead a moment before its last thread lets go of the port.
  for (let tries = 0; code === 'EADDRINUSE' && tries < 20; tries++) {
    await sleep(50);
    code = await listenFault(host, port);
  }
  const choose = 'choose another port with --port or BIFROST_PORT.';
  if (code === 'EADDRINUSE') {
    throw new Error(`Port ${port} on ${host} is already in use. Stop the program that has it, or ${choose}`);
  }
  if (code === 'EACCES') throw new Error(`This user may not listen on port ${port}: ${choose}`);
  if (code)
    throw new Error(`Cannot listen on ${host} (${code}). Set --host or BIFROST_HOST to an address of this machine.`);
}
