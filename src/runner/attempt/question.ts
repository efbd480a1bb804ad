/** How far from the end of a message its question may be, as when options or a courtesy follow it. */
const CLOSING_CHARS = 600;

/** Whether a message closes by asking its reader something. A question mark in code or in a URL is none. */
export function endsOnQuestion(message: string): boolean {
  const prose = message.replace(/```.*?```|`[^`\n]*`/gs, '');
  return /[?؟][*_"')]*(\s|$)|？/.test(prose.trim().slice(-CLOSING_CHARS));
}
