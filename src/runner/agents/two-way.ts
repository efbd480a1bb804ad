// Whether a turn uses its CLI's two-way mode. An older CLI or a plain wrapper would wait for the end of its input.
import { realpathSync, statSync } from 'node:fs';
import semver from 'semver';
import { runChild } from '../process/child.ts';
import type { Adapter, Probe, TwoWay } from './adapter.ts';
import { childEnvironment } from './environment.ts';
import type { TurnContext } from './launch.ts';
import type { TurnRequest } from './turn.ts';

const PROBE_MS = 30_000;

/** By the program's file as it is now, so an update is probed again. */
const probed = new Map<string, boolean>();

/** Undefined if it gave no answer. It runs outside the job's folder, whose settings are not to be trusted. */
async function printed(file: string, args: string[], request: TurnRequest): Promise<string | undefined> {
  const { backend, environment, stateFolder, signal } = request;
  const [folder, timeout] = ['/', AbortSignal.timeout(PROBE_MS)];
  let text = '';
  const add = (piece: string) => {
    text = (text + piece).slice(0, 1_000_000);
  };
  const exit = await runChild({
    file,
    args,
    folder,
    environment: childEnvironment({ backend, environment, folder }),
    stdin: '',
    stateFolder,
    stop: AbortSignal.any([signal, timeout]),
    onExit() {},
    onStdout: add,
    onStderr() {},
  }).catch(() => undefined);
  return exit?.code === 0 && !signal.aborted && !timeout.aborted ? text : undefined;
}

async function hasMode(file: string, { since, help, mentions }: Probe, request: TurnRequest): Promise<boolean> {
  const { mtimeMs, size } = statSync(file);
  const key = JSON.stringify([realpathSync(file), mtimeMs, size, mentions]);
  if (probed.has(key)) return probed.get(key) === true;
  const said = await printed(file, ['--version'], request);
  const isRecent = semver.gte(semver.coerce(said) ?? '0.0.0', since);
  const helpText = said !== undefined && isRecent ? await printed(file, help, request) : said;
  const has = isRecent && helpText?.includes(mentions) === true;
  if (helpText !== undefined) probed.set(key, has);
  return has;
}

export async function twoWayMode({ twoWay }: Adapter, file: string, context: TurnContext): Promise<TwoWay | undefined> {
  const { request, clock } = context;
  const { talk } = request;
  const isWanted = twoWay && { always: true, where_possible: talk, to_ask: talk?.ask }[twoWay.use];
  const isOutdated = isWanted && twoWay.probe && !(await clock.pausedFor(hasMode(file, twoWay.probe, request)));
  if (isOutdated) talk?.outdated();
  return isWanted && !isOutdated ? twoWay : undefined;
}
