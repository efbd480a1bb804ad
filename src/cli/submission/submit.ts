import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Job } from '../../protocol/job.ts';
import type { JobInput } from '../../protocol/job-request.ts';
import { shellWord } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { readTextFile, wordsOrStdin } from '../input/text-input.ts';
import { hasTask, jobFromPrompt, type Overrides } from './draft.ts';
import { withFlagNames } from './flag-faults.ts';
import { fieldsFromFlags, jobOptions, scratchOption } from './job-flags.ts';
import { followOption, type QueuedOptions, reportQueued } from './queued.ts';
import { withStartTime } from './start-time.ts';

interface Options extends QueuedOptions {
  file?: string;
  idempotencyKey?: string;
}

const TASK_FILE = /\.(json|ya?ml)$/i;

/** In many other programs `-f` names a file. Here it would send an agent the file's name and nothing else. */
function refuseTaskFileAsPrompt([word = '', ...more]: string[]): void {
  if (more.length > 0 || !TASK_FILE.test(word) || !existsSync(word)) return;
  throw new UsageError(
    `The prompt is only a file's name. To queue the tasks in it: bifrost submit --file ${shellWord(word)}`,
  );
}

async function submitPrompt(client: Client, words: string[], overrides: Overrides, options: Options): Promise<Job> {
  const needsPrompt = !hasTask(overrides.payload);
  const source = words.length === 0 && needsPrompt && !process.stdin.isTTY ? ['-'] : words;
  const prompt = options.file ? (await readTextFile(options.file)).trimEnd() : await wordsOrStdin(source);
  if (needsPrompt && !prompt.trim()) {
    if (options.file) throw new UsageError(`${options.file} is empty, so there is no prompt.`);
    throw new UsageError('The prompt is missing. Give it as an argument, on stdin, or with --file.');
  }
  return client.jobs.submit(jobFromPrompt(prompt || undefined, overrides) as JobInput, options).catch(withFlagNames);
}

async function submit(words: string[], options: Options): Promise<void> {
  const { file } = options;
  if (file && words.length) throw new UsageError('Give the prompt as an argument or with --file, not both.');
  refuseTaskFileAsPrompt(words);
  const client = connect(options);
  const { job, payload } = fieldsFromFlags(options);
  const overrides = { job: await withStartTime(job, '--at'), payload };
  const queued =
    file && TASK_FILE.test(file)
      ? await (await import('./submit-file.ts')).submitFile(client, file, overrides, options)
      : await submitPrompt(client, words, overrides, options);
  await reportQueued(client, queued, options);
}

export default (command: Command) => {
  command
    .description('queue a job, or a file of them')
    .argument('[prompt...]', 'what to do, or - to read it from stdin')
    .addOption(followOption())
    .option('--file <path>', 'a prompt as text, or a job or a list of tasks as .json or .yaml');
  for (const option of jobOptions()) command.addOption(option);
  command
    .addOption(scratchOption())
    .option('--idempotency-key <key>', 'submitting again with this key gives the first job, not a second')
    .addHelpText(
      'after',
      examples(
        'submit "Fix the flaky test" --follow',
        'submit --backend shell "npm test" --follow',
        'submit --type research --depth deep --scratch "How does SQLite lock a file?"',
        'git diff | bifrost submit --permissions read --title "Review"',
        'submit "Upgrade the router" --worktree --setup "npm ci" --verify "npm test" --at 22:00',
        'submit "Document it" --after 3f2a --inherit output,branch --worktree',
        'submit --file tasks.yaml',
      ),
    )
    .action(submit);
};
