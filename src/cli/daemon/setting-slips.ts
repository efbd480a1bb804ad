// Settings that were typed but have no effect. None is quoted with its value, which may be a secret.

import { parse } from 'dotenv';
import { distance } from 'fastest-levenshtein';
import { withLineFeeds } from '../../protocol/decode.ts';
import { nearMiss } from '../../protocol/fields.ts';
import { ofEveryAdapter } from '../../runner/agents/adapters.ts';
import { isApiKey } from '../../runner/env-file.ts';
import { readOptionalText } from '../../runner/files.ts';
import type { Environment } from '../machine-settings.ts';
import { SETTING_NAMES } from './setting-names.ts';

export interface Slip {
  detail: string;
  fix: string;
}

const PREFIX = /^BIFROST[_.-]/i;

export const isOurs = (name: string): boolean => SETTING_NAMES.includes(name) || isApiKey(name);

const meantBy = (typed: string) =>
  [...SETTING_NAMES, ...ofEveryAdapter(({ variables }) => variables.ownKeys)].find(
    (name) => distance(name, typed.toUpperCase()) <= 1,
  );

const looksOurs = (name: string) => isOurs(name.toUpperCase()) || PREFIX.test(name) || meantBy(name) !== undefined;

/** Jobs and hooks get variables with our prefix too, so only in `.env` is every unknown one a slip. */
export function misspeltNames(settings: Environment, environment: Environment): Slip[] {
  return Object.keys(settings).flatMap((typed) => {
    const meant = meantBy(typed);
    if (SETTING_NAMES.includes(typed) || meant === typed) return [];
    const detail = `${typed} is set, but nothing reads it.`;
    if (meant) return { detail, fix: `Rename it to ${meant}.` };
    if (!PREFIX.test(typed) || typed in environment) return [];
    return { detail, fix: nearMiss(typed, SETTING_NAMES).trim() || 'The names are in docs/configuration.md.' };
  });
}

/** Lines in the syntax of another shell, and values in a word processor's quotes. */
export function faultyLines(envFile: string): Slip[] {
  const text = withLineFeeds(readOptionalText(envFile) ?? '');
  const variables = parse(text);
  const ignored = text.split('\n').flatMap((line, index) => {
    const name = line
      .replace(/[#=].*/, '')
      .match(/\w+/g)
      ?.slice(0, 3)
      .find(looksOurs);
    if (!name || Object.keys(parse(line)).length > 0) return [];
    const detail = `Line ${index + 1} of ${envFile} is not an assignment, so it is ignored.`;
    return { detail, fix: `Write it as ${meantBy(name) ?? name}=VALUE` };
  });
  const curly = Object.keys(variables)
    .filter((name) => isOurs(name) && /^[“”‘’]/.test(variables[name] ?? ''))
    .map((name) => ({
      detail: `${name} in ${envFile} is in curly quotes, which count as part of it.`,
      fix: 'Take them out.',
    }));
  return [...ignored, ...curly];
}

export const settingWarnings = (from: { envFile: string; settings: Environment; environment: Environment }): string[] =>
  [...faultyLines(from.envFile), ...misspeltNames(from.settings, from.environment)].map(
    ({ detail, fix }) => `${detail} ${fix}`,
  );
