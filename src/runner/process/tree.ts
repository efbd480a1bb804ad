// A tree is a child process and all that it started, wherever those moved.
import { setTimeout as sleep } from 'node:timers/promises';
import { liveProcesses, type ProcessEntry } from './process-table.ts';

/** Every process of a tree inherits this variable, so it is found after it has left its group and lost its parent. */
export const TREE_VARIABLE = 'BIFROST_TREE';

/** In a sandbox, it tells the job's own processes from those that hold the sandbox up. */
export const INNER_VARIABLE = 'BIFROST_SANDBOXED';

const TERM_GRACE_MS = 3000;
/** A process that outlasts SIGKILL is stuck in the kernel or belongs to another user. More waiting will not help. */
const KILL_PATIENCE_MS = 5000;
const INTERRUPT_GRACE_MS = 1000;
const POLL_MS = 20;
const FOLLOW_MS = 2000;
/** Pids cannot go all the way round in this time. */
const YOUNG_MS = 1000;

export interface Tree {
  id: string;
  /** The child, which leads a process group. */
  leader?: { pid: number; started?: string };
  /** When this very process started the child. It then knows that the group is the child's. */
  spawnedAt?: number;
  /** The leader gets SIGINT, and a moment to exit, before the rest is ended. */
  interruptFirst?: boolean;
  /** The child is a sandbox, whose end would kill all in it with no grace. So only KILL goes to that. */
  isWrapped?: boolean;
  /** The members seen so far: one whose parent dies may have no other tie to the tree. */
  known?: Set<string>;
}

const identity = ({ pid, started }: ProcessEntry) => `${pid}@${started}`;

function findMembers(tree: Tree): ProcessEntry[] {
  tree.known ??= new Set();
  const { id, leader, spawnedAt, known } = tree;
  const young = spawnedAt !== undefined && Date.now() - spawnedAt < YOUNG_MS;
  const table = liveProcesses(young ? leader?.pid : undefined).filter(({ pid }) => pid !== process.pid);
  const holder = table.find(({ pid }) => pid === leader?.pid);
  const leadsGroup = holder ? holder.started === leader?.started : spawnedAt !== undefined;
  const members = new Set(
    table.filter(
      (entry) =>
        known.has(identity(entry)) ||
        (leadsGroup && entry.group === leader?.pid) ||
        entry.environment().includes(`${TREE_VARIABLE}=${id}`),
    ),
  );
  // A set's iterator also visits what is added on the way.
  for (const member of members) {
    known.add(identity(member));
    const groupLeader = table.find(({ pid }) => pid === member.group);
    const ownsGroup = !groupLeader || groupLeader === member;
    for (const entry of table) {
      if (entry.parent === member.pid || (ownsGroup && entry.group === member.group)) members.add(entry);
    }
  }
  return [...members];
}

/** Notes the tree's members now and then, until the returned function is called. It is for where the variable is hidden. */
export function followTree(tree: Tree): () => void {
  const timer = setInterval(() => findMembers(tree), FOLLOW_MS);
  return () => clearInterval(timer);
}

function signalAll(members: ProcessEntry[], signal: NodeJS.Signals): void {
  for (const { pid } of members) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has just ended, or is not ours to end.
    }
  }
}

/** Sends TERM, then KILL after the grace. Resolves once the tree is gone, to whether any of it was alive. */
export async function endTree(tree: Tree, graceMs = TERM_GRACE_MS): Promise<boolean> {
  let members = findMembers(tree);
  const wasAlive = members.length > 0;
  const inner = tree.isWrapped ? members.filter((each) => each.environment().includes(`${INNER_VARIABLE}=`)) : [];
  const isInner = (pid: number) => inner.some((each) => each.pid === pid);
  const first = inner.find(({ parent }) => !isInner(parent)) ?? tree.leader;
  const leaders = () => members.filter(({ pid }) => tree.interruptFirst && pid === first?.pid);
  signalAll(leaders(), 'SIGINT');
  for (const termAt = performance.now() + INTERRUPT_GRACE_MS; leaders().length > 0 && performance.now() < termAt; ) {
    await sleep(POLL_MS);
    members = findMembers(tree);
  }
  signalAll(inner.length > 0 ? members.filter(({ pid }) => isInner(pid)) : members, 'SIGTERM');
  const killAt = performance.now() + graceMs;
  let killedMs = 0;
  while (members.length > 0 && killedMs < KILL_PATIENCE_MS) {
    await sleep(POLL_MS);
    members = findMembers(tree);
    if (performance.now() < killAt) continue;
    signalAll(members, 'SIGKILL');
    killedMs += POLL_MS;
  }
  return wasAlive;
}
