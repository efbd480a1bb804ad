// Starts an added agent just long enough to hear what it is. No session is made, so it costs no tokens.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { cutEnd } from '../../../protocol/text.ts';
import { errorMessage } from '../../errors.ts';
import type { AddedAgent } from '../../owner/added-agents.ts';
import { runChild } from '../../process/child.ts';
import { wireTo } from '../agent-launch.ts';
import { describeExit, wrongProgramFix } from '../endings.ts';
import { childEnvironment } from '../environment.ts';
import { parseObject } from '../event-fields.ts';
import { findAdded } from '../find.ts';
import { lineSplitter, Tail } from '../lines.ts';
import { Secrets } from '../secrets.ts';
import type { Environment } from '../turn.ts';
import { Connection, isRpcError, loadsSessions, NotAnAgent } from './connection.ts';

const PATIENCE_SECONDS = 20;

interface Greeting {
  product?: string;
  version?: string;
  loadsSessions: boolean;
}

export function describeGreeting(name: string, { product, version, loadsSessions }: Greeting): string {
  const what = product ? [product, version].filter(Boolean).join(' ') : 'it speaks the Agent Client Protocol';
  const limit = loadsSessions ? '' : ' It cannot load a session, so after a pause it starts anew with a note.';
  return `${name}: ${what}.${limit}`;
}

export async function greet(added: AddedAgent, environment: Environment): Promise<Greeting | { problem: string }> {
  const program = findAdded(added, environment);
  if ('problem' in program) return program;
  // Away from any project, whose settings it would load.
  const folder = mkdtempSync(join(tmpdir(), 'bifrost-greeting-'));
  const [stdin, stderr, answered] = [new PassThrough(), new Tail(300), new AbortController()];
  const timeout = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  const connection = new Connection(wireTo(stdin));
  const opening = connection.open().finally(() => answered.abort());
  opening.catch(() => {});
  const ending = await runChild({
    file: program.path,
    args: added.command.slice(1),
    folder,
    environment: childEnvironment({ backend: added.name, added, environment, folder }),
    stdin,
    stateFolder: folder,
    stop: AbortSignal.any([answered.signal, timeout]),
    onExit() {},
    onStdout: lineSplitter(1_000_000, (line) => connection.receive(parseObject(line.trimStart()) ?? {})).write,
    onStderr: new Secrets(environment).stream((text) => stderr.add(text)).write,
  }).then(
    (exit) =>
      timeout.aborted ? `gave no answer in ${PATIENCE_SECONDS} seconds` : `${describeExit(exit)} with no answer`,
    (error) => `could not be started: ${errorMessage(error)}`,
  );
  connection.end();
  rmSync(folder, { recursive: true, force: true });
  return opening.then(
    ({ hello }) => {
      const [product, version] = [hello.agentInfo?.name, hello.agentInfo?.version].map(
        (said) => said && cutEnd(String(said), 100),
      );
      return { product, version, loadsSessions: loadsSessions(hello) };
    },
    (error) => {
      if (isRpcError(error)) return { problem: `${added.name} wants a login: ${error.message}. Log it in.` };
      const said = stderr.text.trim() && ` (${stderr.text.trim().replace(/\s+/g, ' ')})`;
      const what = error instanceof NotAnAgent ? error.message : ending + said;
      return { problem: `${added.name} ${what}. ${wrongProgramFix(added.name)}` };
    },
  );
}
