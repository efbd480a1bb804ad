// What Node gives a child for pipes are sockets, which Linux will not open as /dev/stdin, /dev/stdout or /dev/stderr.
// Scripts do open those, so they get real pipes and a file. Node cannot make a pipe, but it can open a FIFO.
import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';

/** Making one costs a start of `mkfifo`, and so does making many. */
const PIPES_AT_ONCE = 32;

/** The reading ends of pipes that no child has had. */
const unused: number[] = [];

/** What is opened there stays open, and leaves nothing on disk. */
function inPassingFolder<Result>(use: (folder: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), 'bifrost-stdio-'));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function makePipes(folder: string): void {
  const paths = Array.from({ length: PIPES_AT_ONCE }, (_, index) => join(folder, String(index)));
  execFileSync('mkfifo', paths, { stdio: 'ignore', env: { PATH: process.env.PATH } });
  for (const path of paths) unused.push(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
}

function openInput(text: string): number {
  if (!text) return openSync(devNull, 'r');
  return inPassingFolder((folder) => {
    writeFileSync(join(folder, 'input'), text);
    return openSync(join(folder, 'input'), 'r');
  });
}

interface ScriptStdio {
  /** For `spawn`. The caller closes them after it. */
  childEnds: number[];
  stdout: Socket;
  stderr: Socket;
}

/** Undefined where Node's own will do, or must. */
export function scriptStdio(input: string): ScriptStdio | undefined {
  if (process.platform !== 'linux') return undefined;
  const childEnds: number[] = [];
  try {
    if (unused.length < 2) inPassingFolder(makePipes);
    childEnds.push(openInput(input));
    for (const fd of unused.slice(-2)) childEnds.push(openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY));
  } catch {
    // With no `mkfifo` or no room for temporary files, most scripts still run well on sockets.
    for (const fd of childEnds) closeSync(fd);
    return undefined;
  }
  const [stdout, stderr] = unused.splice(-2).map((fd) => new Socket({ fd, writable: false })) as [Socket, Socket];
  return { childEnds, stdout, stderr };
}
