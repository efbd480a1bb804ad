/** Undefined for what is neither. */
export function yesOrNo(typed: unknown): boolean | undefined {
  const word = typeof typed === 'object' ? '' : String(typed).trim();
  if (/^(true|yes|on)$/i.test(word)) return true;
  return /^(false|no|off|none)$/i.test(word) ? false : undefined;
}
