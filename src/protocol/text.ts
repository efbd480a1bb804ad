const OMISSION = '\n[… cut …]\n';

// A cut must not leave half of a surrogate pair.
const head = (text: string, chars: number): string => text.slice(0, chars).replace(/[\uD800-\uDBFF]$/, '');

export const tail = (text: string, chars: number): string => text.slice(-chars).replace(/^[\uDC00-\uDFFF]/, '');

export const cutEnd = (text: string, maxChars: number): string =>
  text.length <= maxChars ? text : `${head(text, maxChars - 1)}…`;

export function cutMiddle(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const half = Math.floor((maxChars - OMISSION.length) / 2);
  return head(text, half) + OMISSION + tail(text, half);
}

const encoder = new TextEncoder();

export const byteLength = (text: string): number => encoder.encode(text).length;

export const jsonBytes = (value: unknown): number => byteLength(JSON.stringify(value));

/** Makes a value one word of a shell command that we print for the user to run. */
export const shellWord = (value: string): string =>
  /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;

export const SHORT_ID_CHARS = 8;

/** Enough of an id to name a job in a message: every command takes a unique prefix. */
export const shortId = (id: string): string => id.slice(0, SHORT_ID_CHARS);

/** A name without its letter case and separators, for comparing what people type. */
export const squeezed = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

export const dollars = (amount: number): string =>
  amount > 0 && amount < 0.005 ? '<$0.01' : amount.toLocaleString('en', { style: 'currency', currency: 'USD' });
