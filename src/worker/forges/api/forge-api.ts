// All that the plane needs of a forge. Times are the forge's own, in epoch milliseconds of whole seconds.
import type { PullRequest } from '../../../protocol/change.ts';
import type { LandingMethod } from '../../../protocol/work.ts';
import type { Memo } from './http.ts';

/** An issue or a pull request, as a list shows it. */
export interface Activity {
  number: number;
  isPull: boolean;
  isOpen: boolean;
  labels: string[];
  comments: number;
  updatedAt: number;
}

export interface Issue extends Activity {
  title: string;
  body: string;
  author: string;
}

/** A comment in the conversation of an issue or a pull request. */
export interface Post {
  id: number;
  author: string;
  body: string;
  createdAt: number;
  updatedAt: number;
}

export interface IssueEvent {
  id: number;
  actor: string;
  at: number;
  addedLabel?: string;
  isRenaming: boolean;
}

export interface Pull {
  number: number;
  url: string;
  state: PullRequest['state'];
  head: string;
  base: string;
  baseCommit: string;
  /** `doubtful` is a conflict, or a test for one that has not ended: Gitea does not say which. */
  mergeability: 'clean' | 'conflict' | 'doubtful' | 'unknown' | 'draft' | 'ruled_out';
  mergeCommit: string | null;
  updatedAt: number;
}

/** A pull request, as a list shows it. */
export interface ListedPull extends Pick<Pull, 'number' | 'url' | 'base'> {
  isOpen: boolean;
  author: string;
  body: string;
}

export interface Check {
  name: string;
  state: 'pending' | 'success' | 'failure';
  summary: string;
  url: string;
  /** Of the job that has its log, if the forge has run it. */
  jobId?: number;
}

/** A review's text, or one of its comments. */
export interface Remark {
  key: string;
  author: string;
  body: string;
  path?: string;
  line?: number | null;
  side?: 'new' | 'old';
  /** The diff, up to that line. */
  hunk?: string;
}

export interface PullEdit {
  body?: string;
  base?: string;
  state?: 'open' | 'closed';
}

/** With a `memo`, a request is conditional. */
export interface ForgeApi {
  account(): Promise<string>;
  repository(): Promise<{ name: string; remotes: string[]; defaultBranch: string; canPush: boolean }>;
  canWrite(login: string): Promise<boolean>;

  /** In an order in which what changes meanwhile can be listed twice, and cannot be passed over. */
  activity(
    filter: { state: 'all'; since: string } | { state: 'open'; labels: string },
    memo?: Memo,
  ): Promise<Activity[]>;
  issue(number: number): Promise<Issue>;
  events(number: number): Promise<IssueEvent[]>;
  /** When an issue's text was last edited: 0 for never, and undefined if the forge does not tell. */
  editedAt(number: number): Promise<number | undefined>;
  posts(number: number): Promise<Post[]>;
  post(number: number, body: string): Promise<Post>;
  editPost(id: number, body: string): Promise<void>;

  pull(number: number, memo: Memo): Promise<Pull>;
  /** Those from this branch that are open, or were closed lately. */
  pullsFrom(branch: string): Promise<ListedPull[]>;
  openPull(pull: { head: string; base: string; title: string; body: string }): Promise<Pull>;
  editPull(number: number, edit: PullEdit): Promise<void>;
  /** The forge refuses if the pull request's head is another. */
  merge(number: number, method: LandingMethod, head: string): Promise<void>;
  /** Of reviews that have been submitted and stand. An approval's own text asks for nothing, and is left out. */
  remarks(number: number): Promise<Remark[]>;
  checks(commit: string, memo: Memo): Promise<Check[]>;
  /** The end of a check's log, where the forge has one. */
  log(check: Check, commit: string): Promise<string | undefined>;
}
