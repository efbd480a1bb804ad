import type { TwoWay } from '../adapter.ts';
import { serverConfinement } from './confinement.ts';
import { ServerReader } from './server-reader.ts';
import { passedKey } from './thread.ts';

/** `codex app-server`. Codex marks it as experimental, so a job that cannot ask stays with `codex exec`. */
export const twoWay: TwoWay = {
  use: 'to_ask',
  probe: { since: '0.177.0', help: ['--help'], mentions: 'app-server' },
  confinement: serverConfinement,
  invocation: (confined, { request }) => ({
    // Else the key would replace the owner's own login on disk.
    args: [
      'app-server',
      ...confined.args,
      ...(passedKey(request) ? ['-c', 'cli_auth_credentials_store="ephemeral"'] : []),
    ],
  }),
  reader: (turn, wire, context) => new ServerReader(turn, wire, context),
};
