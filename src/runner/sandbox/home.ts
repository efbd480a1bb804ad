// The home folder that a confined command has. An agent's lasts as long as its session, and holds copies of the owner's
// login and settings. So no job sees another's session, and no CLI outside reads what an agent has written.
import { randomUUID } from 'node:crypto';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'glob';
import { isInside } from '../../protocol/folders.ts';
import type { TurnRequest } from '../agents/turn.ts';
import { readOptionalText, realPathOrSame } from '../files.ts';
import { isFolder } from '../workspace/roots.ts';
import type { CliNeeds } from './cli-needs.ts';
import { inUse, sandboxFolder } from './folders.ts';
import { followLogin } from './login.ts';

type Whose = Pick<TurnRequest, 'stateFolder' | 'backend'>;

/** The runner writes in no home that a job could change meanwhile, so each has one command at a time. */
const occupied = new Set<string>();

const noteOf = ({ stateFolder, backend }: Whose, sessionId: string) =>
  join(sandboxFolder(stateFolder, 'sessions'), encodeURIComponent(`${backend}-${sessionId}`));

/** The home that has a session, for the runner to read. Not if a link or a pipe stands for one of the session's files. */
export function homeWithSession(whose: Whose, needs: CliNeeds, sessionId: string): string | undefined {
  const home = readOptionalText(noteOf(whose, sessionId));
  const kept = needs.session?.(sessionId);
  if (!home || !kept || occupied.has(home)) return undefined;
  const entries = globSync(kept.patterns, { cwd: join(home, kept.place), dot: true, absolute: true, nodir: true });
  return entries.every((path) => realPathOrSame(path) === path && lstatSync(path).isFile()) ? home : undefined;
}

export class Home {
  readonly folder: string;
  private endLogin?: () => void;

  constructor(folder: string) {
    this.folder = inUse(folder);
    occupied.add(this.folder);
  }

  /** The one in which the session was last, or else a new one. That gets the session's files if it began outside. */
  static ofSession(whose: Whose, needs: CliNeeds, sessionId?: string): Home {
    const known = sessionId && readOptionalText(noteOf(whose, sessionId));
    if (known && !occupied.has(known)) return new Home(known);
    const home = new Home(join(sandboxFolder(whose.stateFolder, 'homes'), randomUUID()));
    const kept = sessionId && needs.session?.(sessionId);
    if (!kept) return home;
    for (const file of globSync(kept.patterns, { cwd: kept.folder, nodir: true, dot: true }))
      cpSync(join(kept.folder, file), join(home.folder, kept.place, file));
    return home;
  }

  /** An agent says which session it has, so it cannot claim one that is another's. */
  keepFor(whose: Whose, sessionId: string): void {
    const note = noteOf(whose, sessionId);
    inUse(sandboxFolder(whose.stateFolder, 'sessions'));
    if (existsSync(note)) utimesSync(note, new Date(), new Date());
    else writeFileSync(note, this.folder);
  }

  write(place: string, content: string | Buffer): void {
    writeFileSync(this.cleared(place), content, { flag: 'wx', mode: 0o600 });
  }

  /** Puts each path that lies in the owner's home where a program would look for it. */
  mirror(paths: string[], ownersHome: string): void {
    const inHome = [...new Set(paths)].filter((path) => path !== ownersHome && isInside(path, ownersHome));
    for (const path of inHome.filter((each) => !inHome.some((other) => other !== each && isInside(each, other))))
      symlinkSync(path, this.cleared(path.slice(ownersHome.length + 1)));
  }

  /** What an earlier turn has written in the place of a setting is none. Gives the folders that it has linked to. */
  furnish(settings: CliNeeds['settings'], login?: string): string[] {
    return Object.entries(settings).flatMap(([place, given]) => {
      const [original, copy] = [realPathOrSame(given), this.cleared(place)];
      if (!existsSync(original)) return [];
      if (isFolder(original)) {
        symlinkSync(original, copy);
        return original;
      }
      const content = readFileSync(original);
      this.write(place, content);
      if (place === login) this.endLogin = followLogin(copy, original, content.toString());
      return [];
    });
  }

  leave(): void {
    occupied.delete(this.folder);
    this.endLogin?.();
  }

  /** A free path with no link on the way to it, whatever the agent has left there. */
  private cleared(place: string): string {
    let path = this.folder;
    for (const name of place.split('/').slice(0, -1)) {
      path = join(path, name);
      if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) continue;
      rmSync(path, { force: true });
      mkdirSync(path);
    }
    path = join(this.folder, place);
    rmSync(path, { recursive: true, force: true });
    return path;
  }
}
