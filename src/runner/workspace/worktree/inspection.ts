// The one look at a worktree that comes before any commit: what would be committed, and what stands against it.
// It changes neither the worktree nor its index. It stages into a draft of the index.
import { cpSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readOptionalText } from '../../files.ts';
import { filtersOf } from '../git/filters.ts';
import { Git } from '../git/git.ts';
import { onDisk, readable } from '../git/paths.ts';
import { operationIn } from '../git/repository.ts';
import type { Setting } from '../git/variables.ts';
import type { Checkout } from './checkout.ts';
import { looksLikeExample, unmarkable, withMarkers } from './conflicts.ts';
import { about, hiddenEdits, leftoverWarnings, stashesOf } from './leftovers.ts';
import { linkLeadsOut } from './links.ts';
import { GITLINK, listingOf, submoduleStates } from './submodules.ts';

const LINK = '120000';

export interface Inspection {
  /** The files, less the ignored, the copied and what `warnings` names. */
  tree: string;
  /** The index that holds `tree`. */
  draftFile: string;
  /** Where the branch is. */
  tip?: string;
  /** HEAD, and what is being merged into it. */
  parents: string[];
  /** What the agent has left half done, to follow "The worktree has". */
  unfinished?: string;
  /** Conflicts that no file can show to be resolved. */
  undecided: string[];
  /** The files that would be stored without the filter that `.gitattributes` gives them, with its name. */
  unfiltered: Map<string, string>;
  /** The agent's own commits hold an unfiltered or a copied file, so `parents` leaves them out. */
  dropsCommits: boolean;
  /** What `tree` lacks, and would be lost with the worktree: other repositories' work, and hidden edits. */
  atRisk: string[];
  /** That, and the links that lead out. */
  leftOut: string[];
  warnings: string[];
}

/** A changed path of the draft, with the entry that it had. */
interface Change {
  path: string;
  mode: string;
  isNew: boolean;
  earlier: string;
}

async function stageFiles(checkout: Checkout, draft: Git, settings: Setting[], skipped: string[]) {
  const changed = (filter: string) =>
    draft.fields(['diff-files', '--name-only', '--ignore-submodules=dirty', `--diff-filter=${filter}`]);
  const copied =
    checkout.record.copied.length > 0 ? (await draft.fields(['ls-files'])).filter(checkout.copiedTest()) : [];
  await draft.fieldsFor([...(await changed('D')), ...copied], ['update-index', '--force-remove', '--stdin']);
  const added = await checkout.untracked(draft);
  const files = [...(await changed('d')), ...added].filter((path) => !path.endsWith('/') && !skipped.includes(path));
  await draft.fieldsFor(files, ['update-index', '--add', '--remove', '--replace', '--stdin'], { settings });
  return added.filter((path) => path.endsWith('/'));
}

async function changesSince(draft: Git, commit: string): Promise<Change[]> {
  const fields = await draft.fields(['diff-index', '--cached', '--ignore-submodules=none', '--diff-filter=d', commit]);
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, mode = '', oldId, , status] = (fields[index * 2] ?? '').slice(1).split(' ');
    const path = fields[index * 2 + 1] ?? '';
    return { path, mode, isNew: status === 'A', earlier: `${oldMode} ${oldId}\t${path}` };
  });
}

/** What is in none of the known commits, and so is the agent's doing. */
async function ownChanges(draft: Git, known: string[]): Promise<Change[]> {
  const [changes = [], ...others] = await Promise.all(known.map((commit) => changesSince(draft, commit)));
  const alsoChanged = others.map((each) => new Set(each.map(({ path }) => path)));
  return changes.filter(({ path }) => alsoChanged.every((paths) => paths.has(path)));
}

/** The files that the agent's own commits add or change, and whether any of those commits is a merge. */
async function ownHistory(git: Git, tips: string[], known: string[]) {
  const commits = await git.lines(['rev-list', '--parents', ...tips, '--not', ...known]);
  const list = ['diff-tree', '--stdin', '-r', '-c', '--root', '--no-commit-id', '--name-only', '--diff-filter=d'];
  const paths = commits.length > 0 ? await git.fields(list, { input: `${commits.join('\n')}\n` }) : [];
  return { paths, hasMerge: commits.some((line) => line.split(' ').length > 2) };
}

const leadsOut = (folder: string, { mode, path }: Change): boolean =>
  mode === LINK && linkLeadsOut(path, readlinkSync(onDisk(folder, path), 'latin1'));

/** `git add` takes a repository inside the worktree for a submodule, though nothing says where it comes from. */
async function addedClones(git: Git, changes: Change[]): Promise<Change[]> {
  const added = changes.filter(({ mode, isNew }) => mode === GITLINK && isNew);
  const listings = await Promise.all(added.map(({ path }) => listingOf(git, readable(path))));
  return added.filter((_, index) => !listings[index]);
}

const pathsOf = (items: { path: string }[]): string[] => items.map(({ path }) => path);

export async function inspect(checkout: Checkout): Promise<Inspection> {
  const { git, record, lastCommit } = checkout;
  const draftFile = join(record.gitDir, 'bifrost-index');
  rmSync(`${draftFile}.lock`, { force: true });
  // Git takes a file that is as young as the index for possibly changed.
  cpSync(join(record.gitDir, 'index'), draftFile, { preserveTimestamps: true });
  const draft = new Git(record.path, git.host, record.gitDir, draftFile);

  const [tip, head = lastCommit, entries, filters, stashes] = await Promise.all([
    git.commitOf(checkout.ref),
    git.commitOf('HEAD'),
    git.entries(),
    filtersOf(git),
    stashesOf(git, record.branch),
  ]);
  const tips = [tip ?? lastCommit, head];
  const merging = readOptionalText(join(record.gitDir, 'MERGE_HEAD'))?.match(/^[0-9a-f]+$/gm) ?? [];
  const known = [...new Set([lastCommit, ...merging, ...(await checkout.mergedFromTarget([...tips, ...merging]))])];
  const submodules = await submoduleStates(git, entries);
  const unmoved = pathsOf(submodules.filter(({ hasMoved }) => !hasMoved));
  const untrackedRepositories = await stageFiles(checkout, draft, filters.required, unmoved);
  const [changes, history] = await Promise.all([ownChanges(draft, known), ownHistory(git, tips, known)]);

  const links = changes.filter((change) => leadsOut(record.path, change));
  const unpublished = changes.filter(({ path }) => submodules.some((each) => each.path === path && each.hasOwnCommits));
  const clones = await addedClones(git, changes);
  const asBefore = [...links, ...unpublished, ...clones].map(({ earlier }) => earlier);
  await draft.fieldsFor(asBefore, ['update-index', '--replace', '--index-info']);

  const files = changes.filter(({ mode }) => mode !== LINK && mode !== GITLINK);
  const filtered = await git.attribute('filter', [...new Set([...pathsOf(files), ...history.paths])]);
  const unfiltered = new Map([...filtered].filter(([, name]) => !filters.run.includes(name)));
  const isCopied = checkout.copiedTest();
  const dropsCommits = history.paths.some((path) => unfiltered.has(path) || isCopied(path));

  const operation = operationIn(record.gitDir);
  const stages = entries.filter(({ stage }) => stage !== '0');
  const marked = await withMarkers(draft, lastCommit, pathsOf(files), filtered);
  // With no merge behind them, markers may be a test's fixture or a page about git.
  const examples: string[] = [];
  for (const path of operation || stages.length > 0 || history.hasMerge ? [] : marked) {
    if (await looksLikeExample(git, lastCommit, path)) examples.push(path);
  }
  const conflicts = marked.filter((path) => !examples.includes(path));
  const undecided = await unmarkable(git, stages);
  const unfinished = [
    ...about(conflicts, (names) => `conflict markers in ${names}`),
    ...about(undecided, (names) => `a conflict over ${names}, which one side deleted or git cannot merge`),
    ...(operation?.moreSteps ? [`a git ${operation.command} that is not finished`] : []),
  ];
  const nested = [...untrackedRepositories, ...pathsOf(clones).map((path) => `${path}/`)];
  const edited = pathsOf(submodules.filter((each) => each.isEdited || each.hasOwnCommits)).filter(
    (path) => !nested.includes(`${path}/`),
  );
  const hidden = await hiddenEdits(git, entries);
  // Of the two marks, only this one keeps the edits when a check is undone.
  await draft.fieldsFor(hidden, ['update-index', '--skip-worktree', '--stdin']);
  const atRisk = [...nested, ...edited, ...hidden];
  const warnings = [
    ...leftoverWarnings({ nested, edited, links: pathsOf(links), hidden, stashes }, record.path),
    ...about(examples, (names) => `There are lines like conflict markers in ${names}. Check that they are meant.`),
    ...about(
      history.paths.filter(isCopied),
      (names) => `The agent's own commits were made into one, since they held ${names}, which must not be committed.`,
    ),
  ];
  return {
    tree: await draft.run(['write-tree']),
    draftFile,
    tip,
    parents: await git.independent(dropsCommits ? known : [head, ...merging]),
    unfinished: unfinished.join(', and ') || undefined,
    undecided,
    unfiltered,
    dropsCommits,
    atRisk,
    leftOut: [...atRisk, ...pathsOf(links)],
    warnings,
  };
}
