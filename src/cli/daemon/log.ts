import { cutEnd } from '../../protocol/text.ts';
import { SECRET_NAME } from '../../runner/agents/secrets.ts';
import type { Log } from '../../runner/log.ts';
import type { Environment } from '../machine-settings.ts';
import { jsonText, printable, type Style, styled } from '../output/terminal.ts';

export interface DaemonLog extends Log {
  /** Keeps one more secret out of the log. */
  hide(secret: string): void;
}

const STYLES: Record<keyof Log, Style> = { info: 'dim', warn: 'yellow', error: 'red' };

/** Masking anything shorter would garble ordinary words. */
const MIN_SECRET_CHARS = 8;

/** An agent's command line would fill half a screen at each turn. */
const INFO_FIELD_CHARS = 160;

/** Readable lines on a terminal, and a JSON object a line anywhere else. */
export function createLog(
  stream: NodeJS.WriteStream,
  { json }: { json?: boolean },
  environment: Environment,
): DaemonLog {
  const secrets: string[] = [];
  function hide(secret: string) {
    if (secret.trim().length >= MIN_SECRET_CHARS) secrets.push(secret.trim());
  }
  for (const [name, value] of Object.entries(environment)) if (value && SECRET_NAME.test(name)) hide(value);

  function masked(_name: string, value: unknown): unknown {
    const plain = value instanceof Error ? value.message : value;
    return typeof plain === 'string'
      ? secrets.reduce((text, secret) => text.replaceAll(secret, '[hidden]'), plain)
      : plain;
  }

  function readable(level: keyof Log, { message, ...fields }: Record<string, unknown>): string {
    const pairs = Object.entries(fields).map(([name, value]) => {
      const text = jsonText(value).replace(/^"([^\s\\]+)"$/, '$1');
      return ` ${name}=${level === 'info' ? cutEnd(text, INFO_FIELD_CHARS) : text}`;
    });
    const prefix = `${new Date().toTimeString().slice(0, 8)} ${level.padEnd(5)}`;
    return `${styled(STYLES[level], prefix, stream)} ${printable(String(message))}${styled('dim', pairs.join(''), stream)}`;
  }

  const writer = (level: keyof Log) => (message: string, fields?: Record<string, unknown>) => {
    const entry = JSON.parse(JSON.stringify({ message, ...fields }, masked));
    const line = stream.isTTY && !json ? readable(level, entry) : jsonText({ time: new Date(), level, ...entry });
    stream.write(`${line}\n`);
  };
  return { info: writer('info'), warn: writer('warn'), error: writer('error'), hide };
}
