import { quoted } from '../fields.ts';

/** Agents like to put JSON in a fenced block, whatever they are told. */
export function jsonIn(text: string): { value: unknown; error?: undefined } | { error: string } {
  for (const candidate of [text, text.split('```').at(-2)?.replace(/^json/i, '')]) {
    try {
      return { value: JSON.parse(candidate?.trim() ?? '') };
    } catch {
      // The next candidate may be.
    }
  }
  return { error: text.trim() ? `It is not JSON: ${quoted(text.trim())}` : 'It is empty.' };
}
