import { quoted } from '../../protocol/fields.ts';

export interface PlaneAddress {
  /** With no slash at its end. */
  url: string;
  headers: { authorization: string };
}

export function planeAddress(url: string, token: string): PlaneAddress {
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol)) {
    throw new Error(`BIFROST_URL must be an address that starts with http:// or https://, not ${quoted(url)}.`);
  }
  if (!/^[ -~]+$/.test(token.trim())) {
    throw new Error('BIFROST_TOKEN is empty or holds characters that no token has. Copy it again.');
  }
  const { origin, pathname } = new URL(url);
  return { url: origin + pathname.replace(/\/$/, ''), headers: { authorization: `Bearer ${token.trim()}` } };
}
