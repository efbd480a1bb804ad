import type { Agent } from 'node:http';
import type { Fetch } from '../../client/fetch.ts';
import { nodeFetch, USER_AGENT } from '../../client/node-fetch.ts';
import { proxyFor, tunnelThrough, type Variables } from '../../client/proxy.ts';
import { bearer, planeUrl } from '../../client/transport.ts';

/** Where the plane is, and how to get there. */
export interface PlaneAddress {
  /** With no slash at its end. */
  url: string;
  headers: Record<string, string>;
  fetch: Fetch;
  /** Takes the socket through a proxy. */
  tunnel?: Agent;
}

export async function planeAddress(typedUrl: string, token: string, variables: Variables): Promise<PlaneAddress> {
  const url = planeUrl(typedUrl);
  const proxy = proxyFor(url, variables);
  const headers = { ...USER_AGENT, ...bearer(token) };
  return { url, headers, fetch: nodeFetch(variables), tunnel: proxy && (await tunnelThrough(proxy, url)) };
}
