// What a job asks of the sandbox, and how its hosts are written.
import { z } from 'zod';
import { fields, matching } from './fields.ts';
import { orShort } from './work.ts';

const LABEL = '[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9])?';
const PORT = '[1-9]\\d{0,3}|[1-5]\\d{4}|6[0-4]\\d{3}|65[0-4]\\d\\d|655[0-2]\\d|6553[0-5]';
const NAME = `(?:\\*\\.${LABEL}\\.)?${LABEL}(?:\\.${LABEL}){0,20}`;

export const Host = z.preprocess(
  (typed: string) => (typeof typed === 'string' ? typed.toLowerCase() : typed),
  matching(
    new RegExp(`^(?:${NAME}|\\[[0-9a-f:]{2,39}\\])(?::(?:${PORT}))?$`),
    'is HOST or HOST:PORT with no scheme or path, such as registry.npmjs.org, *.example.com or 127.0.0.1:5432',
  ),
);

export const Sandbox = orShort(fields({ hosts: z.array(Host).max(100).optional() }), z.boolean(), 'boolean');
export type Sandbox = z.output<typeof Sandbox>;

export const SANDBOX_MODES = ['optional', 'always'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

export function splitHost(host: string): { name: string; port?: number } {
  const [, name = host, port] = /^(.*):(\d+)$/.exec(host) ?? [];
  return { name, port: port ? Number(port) : undefined };
}

/** Whether `allowed` lets through all that `wanted` stands for. */
export function coversHost(allowed: string, wanted: string): boolean {
  const [wide, narrow] = [splitHost(allowed), splitHost(wanted)];
  const hasName = wide.name === narrow.name || (wide.name.startsWith('*.') && narrow.name.endsWith(wide.name.slice(1)));
  return hasName && (wide.port === undefined || wide.port === narrow.port);
}

/** What both lists allow, and those of the job's that the owner's has nothing of. */
export function narrowHosts(owners: string[], jobs = owners): { hosts: string[]; refused: string[] } {
  const common = (host: string) =>
    owners.flatMap((allowed) => {
      const port = splitHost(allowed).port ?? splitHost(host).port;
      const both = [host, allowed].map((each) => splitHost(each).name + (port ? `:${port}` : ''));
      return both.filter((each) => coversHost(allowed, each) && coversHost(host, each));
    });
  return { hosts: [...new Set(jobs.flatMap(common))], refused: jobs.filter((host) => common(host).length === 0) };
}
