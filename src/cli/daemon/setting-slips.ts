// Settings that were typed but have no effect. None is quoted with its value, which may be a secret.

import { parse } from 'dotenv';
import { distance } from 'fastest-levenshtein';
import { withLineFeeds } from '../../protocol/decode.ts';
import { nearMiss } from '../../protocol/fields.ts';
import { ofEveryAdapter } from '../../runner/agents/adapters.ts';
import { passedNames } from '../../runner/agents/environment.ts';
import { isApiKey } from '../../runner/env-file.ts';
import { readOptionalText } from '../../runner/files.ts';
import { TREE_VARIABLE } from '../../runner/process/tree.ts';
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

export function misspeltNames(settings: Environment): Slip[] {
  // What a runner gives its jobs and hooks has our prefix too, and so may a variable that the owner passes on to them.
  const isForJobs = (name: string) => TREE_VARIABLE in settings || passedNames(settings).includes(name.toUpperCase());
  return Object.keys(settings).flatMap((typed) => {
    const meant = meantBy(typed);
    if (SETTING_NAMES.includes(typed) || meant === typed) return [];
    const detail = `${typed} is set, but nothing reads it.`;
    if (meant) return { detail, fix: `Rename it to ${meant}.` };
    if (!PREFIX.test(typed) || isForJobs(typed)) return [];
    return { detail, fix: nearMiss(typed, SETTING_NAMES).trim() || 'The names are in docs/configuration.md.' };
  });
}

/** Values that a shell or a person reads in another way than `.env` is read. Each form is tried on all after the `=`. */
const MISREADINGS = [
  { form: /^\s*[“”‘’]/, what: 'is in curly quotes, which count as part of it', fix: 'Take them out.' },
  {
    form: /^\s*(\[\s*["']|"[^"]*"\s*,|'[^']*'\s*,)/,
    what: 'has quotes around each entry, which count as part of it',
    fix: 'Write the list with commas alone.',
  },
  { form: /^(?!\s*["'`])[^#]*[^\s#]#/, what: 'is cut off at its #', fix: 'Put the value in quotes.' },
  {
    form: /^([^#]*[\s":=,])?\$(\{|\(|[A-Z_]+\b)/,
    what: 'has a $, which is not expanded there',
    fix: 'Write the value out, with ~ for your home folder.',
  },
];

/** Lines in the syntax of another shell, values that are misread, and settings that a later line replaces. */
export function faultyLines(envFile: string): Slip[] {
  const text = withLineFeeds(readOptionalText(envFile) ?? '');
  const lastLines = new Map<string, number>();
  return text.split('\n').flatMap((line, index): Slip[] => {
    const [name] = Object.keys(parse(line));
    if (name === undefined) {
      const typed = line
        .replace(/[#=].*/, '')
        .match(/\w+/g)
        ?.slice(0, 3)
        .find(looksOurs);
      const detail = `Line ${index + 1} of ${envFile} is not an assignment, so it is ignored.`;
      return typed ? [{ detail, fix: `Write it as ${meantBy(typed) ?? typed}=VALUE` }] : [];
    }
    if (!isOurs(name)) return [];
    const value = line.slice(line.indexOf('=') + 1);
    const slips: { what: string; fix: string }[] = MISREADINGS.filter(({ form }) => form.test(value));
    const earlier = lastLines.get(name);
    if (earlier) slips.push({ what: `is set on line ${earlier}, and replaced by line ${index + 1}`, fix: 'Keep one.' });
    if (parse(line)[name]?.trim()) lastLines.set(name, index + 1);
    return slips.map(({ what, fix }) => ({ detail: `${name} in ${envFile} ${what}.`, fix }));
  });
}

export const settingWarnings = (envFile: string, settings: Environment): string[] =>
  [...faultyLines(envFile), ...misspeltNames(settings)].map(({ detail, fix }) => `${detail} ${fix}`);
