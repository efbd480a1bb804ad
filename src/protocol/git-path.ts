const ESCAPE = /(?:\\[0-7]{3})+|\\(.)/g;

const fromOctal = (escapes: string): string =>
  new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split('\\'), (digits) => Number.parseInt(digits, 8)));

/**
 * A path from a patch. Git quotes one that has unusual characters, and writes each byte beyond ASCII in octal.
 * An escape such as `\t` stays as it is written, unless `controls` has its letter.
 */
export function unquotedPath(path: string, controls: Record<string, string> = {}): string {
  if (!path.startsWith('"')) return path;
  return path.slice(1, -1).replace(ESCAPE, (written, letter?: string) => {
    if (letter === undefined) return fromOctal(written);
    return '"\\'.includes(letter) ? letter : (controls[letter] ?? written);
  });
}
