// Everything that a command prints passes through here, so no agent's or user's text can drive the terminal.
import { stripVTControlCharacters, styleText } from 'node:util';
import { withOwnName } from '../invocation.ts';

/** Control characters but for tab and line feed, and the marks that reorder text on the screen. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A carriage return within a line, as a progress bar prints, becomes a line break. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/\r(?=[^\r\n])/g, '\n')
    .replace(UNPRINTABLE, '');

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, ' ').trim();

/** The exact text, with what a terminal would obey written as escapes. */
export const escaped = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

export const jsonText = (value: unknown, indent?: number): string => escaped(JSON.stringify(value, null, indent));

export type Style = Parameters<typeof styleText>[0];

/** Takes text that is already printable. `hasColors` honours NO_COLOR. */
export const styled = (style: Style | undefined, text: string, stream: NodeJS.WriteStream): string =>
  style && stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;

/** A command's result goes to stdout. */
export const print = (text: string): void => void process.stdout.write(`${printable(text)}\n`);

export const printJson = (value: unknown): void => void process.stdout.write(`${jsonText(value, 2)}\n`);

/** Prints `value` for `--json`, and `text` otherwise. */
export const printResult = ({ json }: { json?: boolean }, value: unknown, text: string): void =>
  json ? printJson(value) : print(text);

/** Remarks and advice go to stderr, out of a pipe's way. */
export const tell = (text: string): void => void process.stderr.write(`${printable(withOwnName(text))}\n`);

/** Prints part of a stream, and waits for a slow reader so that memory stays flat. */
export const printPiece = (text: string): Promise<unknown> =>
  new Promise((resolve) => process.stdout.write(printable(text), resolve));

export function warn(warnings: Iterable<string>): void {
  for (const warning of warnings) tell(`warning: ${warning}`);
}
