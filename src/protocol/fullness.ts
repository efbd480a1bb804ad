import type { Storage } from './storage.ts';

/** Cloudflare counts in powers of ten. */
const megabytes = (bytes: number): string => `${(bytes / 1e6).toLocaleString('en', { maximumFractionDigits: 1 })} MB`;

export function fullnessText({ bytes, limitBytes }: Pick<Storage, 'bytes' | 'limitBytes'>): string {
  const share = limitBytes && ` of ${megabytes(limitBytes)} (${Math.floor((bytes / limitBytes) * 100)}%)`;
  return `The plane's database holds ${megabytes(bytes)}${share ?? ''}.`;
}
