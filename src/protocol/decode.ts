export class NotUtf8 extends Error {}

const strictly = new TextDecoder('utf-8', { fatal: true, ignoreBOM: false });

function evidence(bytes: Uint8Array): string {
  if (bytes.includes(0)) return 'it looks like UTF-16, or is no text at all';
  const [sound = ''] = new TextDecoder().decode(bytes).split('\uFFFD', 1);
  return `line ${sound.split(/\r\n?|\n/).length} is in another encoding, such as Latin-1`;
}

/** The text that a user has brought, without its byte order mark. `name` starts the sentence that refuses it. */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    if (!bytes.includes(0)) return strictly.decode(bytes);
  } catch {
    // Refused below.
  }
  throw new NotUtf8(`${name} is not UTF-8 text: ${evidence(bytes)}. Save it again as UTF-8.`);
}

export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');
