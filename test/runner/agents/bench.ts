// A scratch machine for one test, and a way to run turns on it.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { runTurn } from '../../../src/runner/agents/run-turn.ts';
import type { TurnRequest } from '../../../src/runner/agents/turn.ts';
import { fakeAdded, fakeAgents } from '../../fakes/fake-agents.ts';

export function bench() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'bifrost-turn-')));
  const [folder, stateFolder] = [join(root, 'project'), join(root, 'state')];
  mkdirSync(folder);
  const fakes = fakeAgents(join(root, 'home'));
  const running = [];
  onTestFinished(async () => {
    await Promise.all(running.map((turn) => turn.stop()));
    rmSync(root, { recursive: true, force: true });
  });

  const request = (backend, prompt, more: Partial<TurnRequest> = {}) => ({
    ...{ backend, prompt, folder, stateFolder, permissions: 'edit', allowedCommands: [], protectedPaths: [] },
    ...{
      mostPermissions: more.permissions ?? 'edit',
      added: backend === 'acme' ? fakeAdded() : undefined,
      tokenPaths: [],
      timeoutMs: 100_000,
      now: Date.now,
      ...more,
      environment: { ...fakes.environment, ...more.environment },
    },
  });

  function start(backend, prompt, more: Partial<TurnRequest> = {}) {
    const stopper = new AbortController();
    const seen = { outputs: [], sessions: [], answers: 0 };
    const text = (type = 'text') =>
      seen.outputs.flatMap((output) => (output.type === type ? output.text : [])).join('');
    const result = runTurn(
      { signal: stopper.signal, ...request(backend, prompt, more) },
      {
        output: (output) => seen.outputs.push(output),
        session: (id) => seen.sessions.push(id),
        answered: () => seen.answers++,
      },
    ).then((end) => ({ ...end, ...seen, text: text() }));
    const stop = () => {
      stopper.abort();
      return result;
    };
    running.push({ stop });
    return { result, stop, text };
  }

  /** Writes an executable, and returns its path. */
  function program(source: string) {
    const file = join(mkdtempSync(join(root, 'program-')), 'cli');
    writeFileSync(file, source, { mode: 0o755 });
    return file;
  }

  const run = (...args: Parameters<typeof start>) => start(...args).result;
  return { root, folder, stateFolder, fakes, request, start, run, program };
}
