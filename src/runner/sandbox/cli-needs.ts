import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../agents/turn.ts';
import { readOptionalText, realPathOrSame } from '../files.ts';

/** What an agent CLI needs inside a sandbox, where each of its sessions has a home folder of its own. */
export interface CliNeeds {
  /** Its model API and the renewal of its login, each `HOST[:PORT]`. */
  hosts: string[];
  /** Hosts that it calls by itself and does without. Their refusal is no warning. */
  quietHosts?: RegExp;
  variables: RegExp;
  /** The owner's login and settings, by their place in that home. A file is copied, and a folder is linked to. */
  settings: Record<string, string>;
  /** The place of the one among those whose tokens it renews. */
  login?: string;
  /** Other files that it is started with. */
  programs?: string[];
  /** Where it keeps a session: patterns below a folder of the owner's, and that folder's place in the home. */
  session?(id: string): { folder: string; place: string; patterns: string[] };
}

export const userHome = ({ HOME }: Environment): string => realPathOrSame(HOME || homedir());

/** For `settings`: these entries of the owner's folder, which has `place` in a home. */
export const entriesOf = (folder: string, place: string, names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [join(place, name), join(folder, name)]));

/** `HOST:PORT` for each that is an HTTP URL. */
export const hostsOfUrls = (urls: unknown[]): string[] =>
  urls.flatMap((text) => {
    const url = typeof text === 'string' ? URL.parse(text) : null;
    const usualPort = { 'http:': 80, 'https:': 443 }[url?.protocol ?? ''];
    return url && usualPort ? `${url.hostname}:${url.port || usualPort}` : [];
  });

/** The hosts of the base URLs that settings give, whatever their format. */
export const baseHostsOf = (text: string): string[] =>
  hostsOfUrls([...text.matchAll(/base_?url["']?\s*[=:]\s*["']?(http[^\s"']+)/gi)].map(([, url]) => url));

export const baseHostsIn = (file: string): string[] => baseHostsOf(readOptionalText(file) ?? '');

/** A gateway takes the place of the vendor's own API. */
export const orElse = (configured: string[], usual: string[]): string[] => (configured.length > 0 ? configured : usual);
