import { hostname } from 'node:os';
import { delimiter } from 'node:path';
import { z } from 'zod';
import { PERMISSIONS, type Permissions } from '../protocol/backends.ts';
import { check, Name, oneOf, quoted, wholeNumber } from '../protocol/fields.ts';
import { LIMITS } from '../protocol/limits.ts';
import { repoUrlFault } from '../protocol/repo-url.ts';
import { Host, SANDBOX_MODES, type SandboxMode } from '../protocol/sandbox.ts';
import type { Environment } from './agents/turn.ts';
import { BadSetting } from './errors.ts';

export interface RunnerSettings {
  name: string;
  slots: number;
  labels: string[];
  /** Each `[NAME=]PATH` as it was typed. Empty when the variable is unset. */
  roots: string[];
  /** URLs of repositories, or of their owners. */
  repos: string[];
  permissions: Permissions;
  allowedCommands: string[];
  /** Code may run unconfined. For what a job may run, ask `letsJobsRunCode`. */
  shell: boolean;
  sandbox: SandboxMode;
  sandboxHosts: string[];
  keepAwake: boolean;
  /** The most disk for what is prepared ahead for worktrees. */
  preparedMb: number;
  /** How long an agent waits for an answer before it is stopped. */
  parkSeconds: number;
  hookSeconds: number;
  /** How long a run's process may only wait before it is unloaded. */
  runIdleSeconds: number;
}

const entries = (list: string, separator: string | RegExp) =>
  list
    .split(separator)
    .map((entry) => entry.trim())
    .filter(Boolean);

const listOf = (separator: string | RegExp) => z.string().transform((list) => entries(list, separator));

const Switch = z.stringbool({
  error: ({ input }) => `must be 1 or 0 (or true, false, yes, no, on, off), not ${quoted(input)}.`,
});

const RepoOrOwner = z
  .string()
  .refine((url) => !repoUrlFault(url, true), { error: ({ input }) => repoUrlFault(String(input), true) });

const Variables = z.object({
  BIFROST_RUNNER_NAME: Name,
  BIFROST_SLOTS: wholeNumber(1, LIMITS.slots).default(2),
  BIFROST_LABELS: listOf(',').pipe(z.array(Name)).default([]),
  BIFROST_ROOTS: listOf(delimiter).default([]),
  BIFROST_REPOS: listOf(/[,\s]/).pipe(z.array(RepoOrOwner)).default([]),
  BIFROST_PERMISSIONS: oneOf(PERMISSIONS).default('edit'),
  BIFROST_ALLOW: listOf(/[,\n]/).default([]),
  BIFROST_SHELL: Switch.optional(),
  BIFROST_SANDBOX: oneOf(SANDBOX_MODES).default('optional'),
  BIFROST_SANDBOX_HOSTS: listOf(/[,\s]/).pipe(z.array(Host)).default([]),
  BIFROST_KEEP_AWAKE: Switch.default(true),
  BIFROST_PREPARED_MB: wholeNumber(0, 10_000_000).default(5000),
  BIFROST_PARK_SECONDS: wholeNumber(0, 86_400).default(120),
  BIFROST_HOOK_SECONDS: wholeNumber(1, 86_400).default(30),
  BIFROST_RUN_IDLE_SECONDS: wholeNumber(0, 86_400).default(600),
});

/** Throws an error that names each bad value. */
export function parseSettings(environment: Environment, shellByDefault: boolean): RunnerSettings {
  const typed = Object.entries(environment).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const checked = check(Variables, { BIFROST_RUNNER_NAME: hostname(), ...Object.fromEntries(typed) }, 'A setting');
  if (checked.errors) throw new BadSetting(checked.errors.map(({ message }) => message).join(' '));
  const { value } = checked;
  return {
    name: value.BIFROST_RUNNER_NAME,
    slots: value.BIFROST_SLOTS,
    labels: value.BIFROST_LABELS,
    roots: value.BIFROST_ROOTS,
    repos: value.BIFROST_REPOS,
    permissions: value.BIFROST_PERMISSIONS,
    allowedCommands: value.BIFROST_ALLOW,
    shell: value.BIFROST_SHELL ?? shellByDefault,
    sandbox: value.BIFROST_SANDBOX,
    sandboxHosts: value.BIFROST_SANDBOX_HOSTS,
    keepAwake: value.BIFROST_KEEP_AWAKE,
    preparedMb: value.BIFROST_PREPARED_MB,
    parkSeconds: value.BIFROST_PARK_SECONDS,
    hookSeconds: value.BIFROST_HOOK_SECONDS,
    runIdleSeconds: value.BIFROST_RUN_IDLE_SECONDS,
  };
}

/** Whether a job may run code beyond its level: a shell line, `allow`, an approval, any command in a sandbox. */
export const letsJobsRunCode = ({ shell, sandbox }: RunnerSettings): boolean => shell || sandbox === 'always';

/** The fix for what `letsJobsRunCode` forbids, to follow "start it with". */
export const CODE_SETTINGS = 'BIFROST_SHELL=1 or BIFROST_SANDBOX=always';

export const RUNNER_VARIABLES = [...Object.keys(Variables.shape), 'BIFROST_PASS_ENV'];
