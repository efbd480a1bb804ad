// A machine with a git repository and the fake agents, which runs leases with no plane.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { JobUpdate } from '../../../src/protocol/exchange.ts';
import { addUsage } from '../../../src/protocol/usage.ts';
import { runAttempt } from '../../../src/runner/attempt/attempt.ts';
import { runLanding } from '../../../src/runner/changes/landing.ts';
import { Owner } from '../../../src/runner/owner/owner.ts';
import { Mailbox } from '../../../src/runner/talk/mailbox.ts';
import { addRoot } from '../../../src/runner/workspace/roots.ts';
import { fakeAgents } from '../../fakes/fake-agents.ts';
import { gitRepository } from '../../fakes/git-repository.ts';
import { assignment, recordingLog, scratchFolders } from '../scratch.ts';

export const FILES = { 'README.md': 'Hello\n', 'src/main.js': 'one\n', '.gitignore': 'node_modules\n' };

/** Git for an agent that commits. */
export const GIT = 'git -c user.name=Agent -c user.email=agent@example.com';

export function workshop(variables = {}, givenHome = '') {
  const { base, app, user } = scratchFolders('app', 'user');
  const home = givenHome || join(base, 'home');
  const repo = gitRepository(app, FILES);
  const agents = fakeAgents(user);
  const environment = { ...agents.environment, GIT_CONFIG_NOSYSTEM: '1', BIFROST_ROOTS: base, ...variables };
  const place = { home, startFolder: app, envFile: join(base, '.env') };
  const owner = new Owner({ ...place, environment, shellByDefault: true, log: recordingLog() });
  let jobs = 0;

  /** The result is the outcome, with all that was reported on the way. `again` runs the job's next lease. */
  function lease(given) {
    const stopper = new AbortController();
    const mailbox = new Mailbox();
    const job = { ...given, outputs: [] };
    const record = (facts) => {
      JobUpdate.parse({ jobId: job.jobId, lease: 1, ...facts });
      Object.assign(job, facts, { work: { ...job.work, ...facts.work } });
    };
    const updater = { output: (output) => job.outputs.push(output), record };
    const keepArtifacts = (artifacts) => Object.assign(job, { artifacts });
    const context = {
      owner,
      updater,
      mailbox,
      keepArtifacts,
      stateFolder: join(home, 'runner'),
      now: Date.now,
      signal: stopper.signal,
    };
    const landing = given.errand?.landing;
    const result = (landing ? runLanding(given, landing, context) : runAttempt(given, context)).then((outcome) => {
      const { sessionId, folder, checkpoint, work } = job;
      const spent = outcome.usage ? addUsage(given.spent, outcome.usage) : given.spent;
      const next = { ...given, sessionId, folder, checkpoint, work, spent, previous: { reason: '', output: '' } };
      const followUp = (steps, more = {}) =>
        start(
          steps,
          { ...given.payload, ...more },
          { sessionId, folder, work: { branch: work.branch }, parent: { task: '', output: '' } },
        ).result;
      return {
        ...job,
        ...outcome,
        goOn: (more = {}) => lease({ ...next, ...more }),
        again: (more = {}) => lease({ ...next, ...more }).result,
        followUp,
      };
    });
    const stop = () => {
      stopper.abort('The job is cancelled.');
      return result;
    };
    onTestFinished(stop);
    return { result, stop, job, mailbox };
  }

  const start = (steps, payload = {}, more = {}) =>
    lease(assignment({ cwd: app, ...payload, prompt: [steps].flat().join('\n') }, { jobId: `job${++jobs}`, ...more }));
  const run = (...args) => start(...args).result;
  const ledger = join(base, 'ledger');
  return {
    ...{ base, home, app, user, repo, agents, owner, environment, start, run },
    /** A shell job in a worktree. */
    script: (line, worktree = true, payload = {}, more = {}) =>
      run(line, { backend: 'shell', worktree, ...payload }, more),
    setRoot(options) {
      addRoot(home, app, app, options);
      owner.refresh();
    },
    /** Gives the repository an empty remote, and returns its folder. */
    withRemote(name = 'origin') {
      const folder = join(base, 'remote.git');
      repo.git('init', '--bare', folder);
      repo.git('remote', 'add', name, folder);
      return folder;
    },
    /** A file outside the repository for commands to append to, and its lines. */
    ledger,
    entries: () => (existsSync(ledger) ? readFileSync(ledger, 'utf8').split('\n').slice(0, -1) : []),
  };
}

export const failedAs = (errorKind, error) => ({ result: 'failed', errorKind, error: expect.stringMatching(error) });
