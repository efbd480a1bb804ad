import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { Job } from '../../protocol/job.ts';
import type { JobInput } from '../../protocol/job-request.ts';
import { shellWord } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { attaching } from '../files/attach.ts';
import { examples } from '../help.ts';
import { stdinOption, unreadPipe, withPipedText } from '../input/piped-text.ts';
import { readTextFile, wordsOrStdin } from '../input/text-input.ts';
import { hasTask, isShell, jobFromPrompt, type Overrides } from './draft.ts';
import { withFlagNames } from './flag-faults.ts';
import { fieldsFromFlags, jobOptions, jobOptionsNamed, scratchOption } from './job-flags.ts';
import { announceQueued, followOption, type QueuedOptions } from './queued.ts';
import { withStartTime } from './start-time.ts';

interface Options extends QueuedOptions {
  file?: string;
  split?: boolean;
  stdin?: boolean;
  idempotencyKey?: string;
}

const TASK_FILE = /\.(json|ya?ml)$/i;
const TEXT_FILE = /\.(md|markdown|txt)$/i;

/** In many other programs `-f` names a file. Here it sends an agent the file's name and nothing else. */
function fileNameAsPrompt([word = '', ...more]: string[], { split }: Options): string[] {
  const isList = split || TASK_FILE.test(word);
  if (more.length > 0 || !(isList || TEXT_FILE.test(word)) || !existsSync(word)) return [];
  const advice = `The prompt is only a file's name. To queue what is in it: bifrost submit --file ${shellWord(word)}`;
  if (isList) throw new UsageError(split ? `${advice} --split` : advice);
  return [advice];
}

async function promptOf(words: string[], overrides: Overrides, options: Options): Promise<string> {
  const { file } = options;
  const needsPrompt = !hasTask(overrides.payload);
  const source = words.length === 0 && needsPrompt && !process.stdin.isTTY ? ['-'] : words;
  const given = file ? (await readTextFile(file)).trimEnd() : await wordsOrStdin(source);
  const prompt = (await withPipedText(given, options)) ?? '';
  if (prompt.trim() || !needsPrompt) return prompt;
  if (file) throw new UsageError(`${file} is empty, so there is no prompt.`);
  throw new UsageError('The prompt is missing. Give it as an argument, on stdin, or with --file.');
}

function checklistWarning(prompt: string): string[] {
  const openItems = prompt.match(/^[ \t]*([-*+]|\d+[.)]) +\[ ?\]/gm)?.length ?? 0;
  return openItems > 1 || (openItems === 1 && /\[x\]/i.test(prompt))
    ? ['This checklist is one job. For a job of each open item, cancel it and submit it with --split.']
    : [];
}

async function submit(words: string[], options: Options): Promise<void> {
  const { file, split, stdin } = options;
  if (file && words.length) throw new UsageError('Give the prompt as an argument or with --file, not both.');
  const warnings = fileNameAsPrompt(words, options);
  const client = connect(options);
  const { job, payload } = fieldsFromFlags(options);
  const overrides = { job: await withStartTime(job, '--at'), payload };
  const isTaskFile = file !== undefined && TASK_FILE.test(file);
  const takesStdin = !isTaskFile && !split && !isShell(payload);
  if (stdin && !takesStdin) {
    throw new UsageError("--stdin adds to one agent's prompt, so it goes with no task file and no shell job.");
  }

  let queued: Job | Job[];
  if (isTaskFile || split) {
    const { readJobs, submitFile } = await import('./submit-file.ts');
    const name = file ?? 'The prompt';
    const text = file ? await readTextFile(file) : await promptOf(words, overrides, options);
    queued = await submitFile(client, readJobs(text, name, { isTaskFile, split }), name, overrides, options);
  } else {
    const prompt = await promptOf(words, overrides, options);
    const draft = await attaching(client)(jobFromPrompt(prompt || undefined, overrides) as JobInput);
    queued = await client.jobs.submit(draft, options).catch(withFlagNames);
    if (!stdin) warnings.push(...checklistWarning(prompt));
  }
  const unread = takesStdin ? unreadPipe() : unreadPipe('Save it in a file for the job to read.');
  await announceQueued(client, queued, options, [...warnings, ...unread]);
}

/** The job's flags that the help leads with. */
const COMMON = ['name', 'backend', 'sandbox', 'worktree', 'copy', 'verify', 'at'];

export default (command: Command) => {
  command
    .description('queue a job, or a file of them')
    .argument('[prompt...]', 'what to do, or - to read it from stdin');
  const common = [
    ...jobOptionsNamed(COMMON),
    followOption(),
    new Option('--file <path>', 'a prompt as text, or a job or a list of tasks as .json or .yaml'),
  ];
  for (const option of common) command.addOption(option.helpGroup('What most jobs need:'));
  for (const option of jobOptions()) if (!COMMON.includes(option.name())) command.addOption(option);
  command
    .addOption(scratchOption())
    .option('--split', 'a job for each open item of a checklist or a prd.json')
    .addOption(stdinOption().conflicts('split'))
    .option('--idempotency-key <key>', 'submitting again with this key gives the first job, not a second')
    .addHelpText(
      'after',
      examples(
        'submit "Fix the flaky test" --follow',
        'submit "Fix it" --sandbox --worktree --verify "npm test"',
        'submit "Upgrade the router" --setup "npm ci" --verify "npm test"',
        'submit --file tasks.yaml --at 22:00',
        'submit --file TODO.md --split --worktree',
        'submit "Document it" --after 3f2a --inherit output,branch --worktree',
        'submit "Why is the page blank?" --attach shot.png --artifact notes.md',
        'submit --topic "How does SQLite lock a file?" --depth deep --scratch',
        'submit --backend shell "npm test" --follow',
        'git diff | bifrost submit "Review this" --stdin --permissions read',
      ),
    )
    .action(submit);
};
