// What an added agent needs inside a sandbox. Little is known of it, so this goes by where programs usually keep things.
import { existsSync, readdirSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import {
  baseHostsIn,
  baseHostsOf,
  type CliNeeds,
  entriesOf,
  hostsOfUrls,
  orElse,
  userHome,
} from '../../sandbox/cli-needs.ts';
import { isFolder } from '../../workspace/roots.ts';
import type { Adapter } from '../adapter.ts';
import { sandboxNeeds as claude } from '../claude/sandbox-needs.ts';
import { sandboxNeeds as codex } from '../codex/sandbox-needs.ts';
import { sandboxNeeds as gemini } from '../gemini/sandbox-needs.ts';
import type { Environment } from '../turn.ts';

const MODEL_APIS = [
  ...['api.anthropic.com', 'api.openai.com', 'chatgpt.com', 'auth.openai.com', 'generativelanguage.googleapis.com'],
  ...['openrouter.ai', 'api.githubcopilot.com', 'opencode.ai', 'models.dev'],
];
const PROVIDERS = ['ANTHROPIC', 'OPENAI', 'OPENROUTER', 'GEMINI', 'GOOGLE_GENERATIVE_AI'];
const SETTINGS = /^(?!package(-lock)?\.json$).*\.(jsonc?|toml|ya?ml|md)$|^(agent|command|skill|prompt|rule)s?$/;

/** For a program that keeps its files and its variables under this name. */
export function usualNeeds(name: string, environment: Environment): CliNeeds {
  const home = userHome(environment);
  const { XDG_CONFIG_HOME = join(home, '.config'), XDG_DATA_HOME = join(home, '.local/share') } = environment;
  const folders = { [`.config/${name}`]: join(XDG_CONFIG_HOME, name), [`.${name}`]: join(home, `.${name}`) };
  const settings = Object.entries(folders).flatMap(([place, folder]) => {
    const names = isFolder(folder) ? readdirSync(folder).filter((each) => SETTINGS.test(each)) : [];
    return Object.entries(entriesOf(folder, place, names));
  });
  const variables = new RegExp(`^(${[name.toUpperCase().replace(/\W/g, '_'), ...PROVIDERS].join('|')})_`);
  const inVariables = Object.entries(environment).flatMap(([each, value = '']) => {
    if (!variables.test(each)) return [];
    return each.endsWith('_BASE_URL') ? hostsOfUrls([value]) : baseHostsOf(value);
  });
  const login = `.local/share/${name}/auth.json`;
  return {
    hosts: orElse([...settings.flatMap(([, file]) => baseHostsIn(file)), ...inVariables], MODEL_APIS),
    variables,
    settings: { ...Object.fromEntries(settings), [login]: join(XDG_DATA_HOME, name, 'auth.json') },
    login,
  };
}

/** One that is a CLI's own mode or wraps one, as `codex-acp` does, has that CLI's login. */
export const sandboxNeeds: Adapter['sandboxNeeds'] = (request) => {
  const { backend, added, environment } = request;
  const words = added?.command ?? [];
  const isWrapped = (name: string) => words.some((word) => basename(word).split(/[-@.]/)[0] === name);
  const [, wrapped] = Object.entries({ claude, codex, gemini }).find(([name]) => isWrapped(name)) ?? [];
  const programs = words.filter((word) => isAbsolute(word) && existsSync(word));
  return { ...(wrapped?.(request) ?? usualNeeds(backend, environment)), programs };
};
