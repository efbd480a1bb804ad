import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Job } from '../../protocol/job.ts';
import type { JobInput } from '../../protocol/job-request.ts';
import { Problem } from '../../protocol/problem.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { hasTask, jobFromFile, jobFromPrompt, type Overrides } from '../submission/draft.ts';
import { fieldsFromFlags, jobOptions } from '../submission/job-flags.ts';
import { followOption, type QueuedOptions, reportQueued } from '../submission/queued.ts';
import { readTextFile, wordsOrStdin } from '../text-input.ts';

interface Options extends QueuedOptions {
  file?: string;
  scratch?: boolean;
  idempotencyKey?: string;
}

async function submitPrompt(client: Client, words: string[], overrides: Overrides, options: Options): Promise<Job> {
  const needsPrompt = !hasTask(overrides.payload);
  const source = words.length === 0 && needsPrompt && !process.stdin.isTTY ? ['-'] : words;
  const prompt = options.file ? (await readTextFile(options.file)).trimEnd() : await wordsOrStdin(source);
  if (needsPrompt && !prompt.trim()) {
    if (options.file) throw new UsageError(`${options.file} is empty, so there is no prompt.`);
    throw new UsageError('The prompt is missing. Give it as an argument, on stdin, or with --file.');
  }
  return client.jobs.submit(jobFromPrompt(prompt || undefined, overrides) as JobInput, options);
}

async function submitSaved(client: Client, path: string, overrides: Overrides, options: Options): Promise<Job | Job[]> {
  const { parseJobFile } = await import('../submission/job-file.ts');
  const file = parseJobFile(await readTextFile(path), path);
  const jobs = file.jobs.map((job) => jobFromFile(job, overrides)) as JobInput[];
  try {
    return await (file.isList
      ? client.jobs.submitAll(jobs, options)
      : client.jobs.submit(jobs[0] as JobInput, options));
  } catch (error) {
    if (!(error instanceof Problem) || !error.document.errors?.length) throw error;
    const lines = error.document.errors.map(({ field, message }) => {
      const [, index = 0, inJob = ''] = /^(?:\[(\d+)\])?(.*)$/s.exec(field) ?? [];
      const unknownField = /has no field "([^"]*)"/.exec(message)?.[1] ?? '';
      const line = file.lineOf(Number(index), `${inJob}.${unknownField}`);
      return `${path}, line ${line}: ${message.replace(/^\[\d+\] /, 'The job ').replace(/^\[\d+\]\./, '')}`;
    });
    throw new Problem({ ...error.document, detail: lines.join('\n') });
  }
}

async function submit(words: string[], options: Options): Promise<void> {
  const { file } = options;
  if (file && words.length) throw new UsageError('Give the prompt as an argument or with --file, not both.');
  const client = connect(options);
  const overrides = fieldsFromFlags(options.scratch ? { ...options, project: 'scratch' } : options);
  const queued =
    file && /\.(json|ya?ml)$/i.test(file)
      ? await submitSaved(client, file, overrides, options)
      : await submitPrompt(client, words, overrides, options);
  await reportQueued(client, queued, options);
}

export default (command: Command) => {
  command
    .description('queue a job')
    .argument('[prompt...]', 'what to do, or - to read it from stdin')
    .addOption(followOption())
    .option('--file <path>', 'a prompt as text, or a job or a list of jobs as .json or .yaml');
  for (const option of jobOptions()) command.addOption(option);
  command
    .addOption(new Option('--scratch', "work in the runner's own workspace").conflicts('project'))
    .option('--idempotency-key <key>', 'submitting again with this key gives the first job, not a second')
    .addHelpText(
      'after',
      examples(
        'submit "Fix the flaky test" --follow',
        'submit --backend shell "npm test" --follow',
        'submit --type research --depth deep --scratch "How does SQLite lock a file?"',
        'git diff | bifrost submit --permissions read --title "Review"',
        'submit --file tonight.yaml',
      ),
    )
    .action(submit);
};
