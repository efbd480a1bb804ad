/** How far from the end of a message its question may be, as when options or a courtesy follow it. */
const CLOSING_CHARS = 600;

const proseOf = (message: string) => message.replace(/```.*?```|`[^`\n]*`/gs, '');

/** Whether a message closes by asking its reader something. A question mark in code or in a URL is none. */
export function endsOnQuestion(message: string): boolean {
  return /[?؟][*_"')]*(\s|$)|？/.test(proseOf(message).trim().slice(-CLOSING_CHARS));
}

/** Whether a message asks in the form that an agent with `ask` is told to use. */
export const hasMarkedQuestion = (message: string): boolean => /^[*_# ]*Question[*_]*:/m.test(proseOf(message));
