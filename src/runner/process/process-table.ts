// What the operating system says of its processes: from /proc on Linux, from `ps` elsewhere.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** With the pid, this tells a process from any later one that is given the same pid. */
  started: string;
  /** The variables that it started with, as one text. */
  environment(): string;
}

/** A process may be gone, or belong to another user, by the time that its files are read. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

const hasProc = process.platform === 'linux';
const bootId = hasProc ? readProc('sys/kernel/random/boot_id').trim() : '';

function fromProc(pid: number): ProcessEntry[] {
  const stat = readProc(`${pid}/stat`);
  // The fields follow the program's name, which may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group] = fields;
  if (!stat || state === 'Z') return [];
  const environment = () => readProc(`${pid}/environ`);
  return [{ pid, parent: Number(parent), group: Number(group), started: `${bootId}/${fields[19]}`, environment }];
}

function fromPs(): ProcessEntry[] {
  const table = execFileSync('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command='], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return table.split('\n').flatMap((row) => {
    const [pid, parent, group, state, ...rest] = row.trim().split(/ +/);
    if (!state || state.startsWith('Z')) return [];
    const started = rest.slice(0, 5).join(' ');
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started, environment: () => row }];
  });
}

/** Live processes. With `since`, a pid given out a moment ago, older processes may be left out, which is quicker. */
export function liveProcesses(since?: number): ProcessEntry[] {
  if (!hasProc) return fromPs();
  // Most short scripts start nothing, and then there is no need to list every process.
  if (since !== undefined && Number(readProc('sys/kernel/ns_last_pid')) === since) return fromProc(since);
  const pids = readdirSync('/proc').map(Number);
  const newestPid = Number(readProc('loadavg').split(' ').at(-1));
  const lowest = since !== undefined && newestPid >= since ? since : 1;
  return pids.filter((pid) => pid >= lowest).flatMap(fromProc);
}

/** Undefined for a process that is gone. */
export function startOf(pid: number): string | undefined {
  return (hasProc ? fromProc(pid) : fromPs()).find((entry) => entry.pid === pid)?.started;
}
