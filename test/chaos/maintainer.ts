// Somebody on the forge, who labels an issue, finds one fault with its pull request, and has that merged.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.ts';
import type { Dice } from './dice.ts';
import type { IssueFate } from './forge-checker.ts';
import { insisting, isTaken, type Submitter } from './workload.ts';

const LOOKS_EVERY_MS = 1000;

const planOf = (job: string, dice: Dice) => `chaos ${job} ${dice.between(1, 20)} 3 done obeys own`;
const isFor = (number: number) => (pull) => pull.body.includes(`Closes #${number}\n`);
const changeOf = (pull): string => /change `(\w+)`/.exec(pull.body)[1];

export function startMaintainer({ forge: { call, pulls, labelId } }: Cluster, { client }: Submitter) {
  const issues: Pick<IssueFate, 'job' | 'feedbackJob' | 'number' | 'isReviewed' | 'refusal'>[] = [];
  const stories = new Set<Promise<unknown>>();
  let [steps, hasLeft] = [0, false];

  /** Never resolves if what it waits for has not come by the time that the maintainer leaves. */
  async function once<Value>(look: () => Promise<Value>): Promise<Value> {
    for (; !hasLeft; await sleep(LOOKS_EVERY_MS)) {
      const value = await look();
      if (!value) continue;
      steps++;
      return value;
    }
    return new Promise(() => {});
  }

  const comments = async (number: number) =>
    (await call('GET', `/issues/${number}/comments`)).filter(({ user }) => user.login === 'bot');

  /** Gitea refuses while it works out whether it can merge, and when another merge moves the base meanwhile. */
  const isMerged = (at: string) =>
    call('POST', `${at}/merge`, { Do: 'merge' }).then(
      () => true,
      () => false,
    );

  /** Gives the reason, if it did not land. */
  async function landThroughBifrost(id: string): Promise<string | undefined> {
    await isTaken(() => client.changes.land(id));
    const { state, error } = await once(async () => {
      const change = await insisting(() => client.changes.get(id));
      return change.state !== 'landing' && change;
    });
    return state === 'landed' ? undefined : (error ?? state);
  }

  async function seeThrough(job: string, dice: Dice) {
    const [feedbackJob, isReviewed] = [`${job}-feedback`, issues.length % 2 === 0];
    const issue = { job, feedbackJob, isReviewed, number: 0, refusal: undefined };
    issues.push(issue);
    issue.number = (await call('POST', '/issues', { title: job, body: planOf(job, dice) })).number;
    await call('POST', `/issues/${issue.number}/labels`, { labels: [labelId] });
    const [, linked] = await once(async () => /Pull request #(\d+)/.exec((await comments(issue.number))[0]?.body));
    const at = `/pulls/${linked}`;
    const opened = await call('GET', at);

    const body = planOf(feedbackJob, dice);
    const review = { event: 'COMMENT', comments: [{ path: `${job}.txt`, new_position: 1, body }] };
    if (isReviewed) await call('POST', `${at}/reviews`, review);
    else await call('POST', `/statuses/${opened.head.sha}`, { context: 'ci', state: 'failure', description: body });
    await once(async () => (await call('GET', at)).changed_files > 1);
    if (isReviewed) await once(async () => (await comments(opened.number)).length);

    const change = () => insisting(() => client.changes.get(changeOf(opened)));
    await once(async () => !(await change()).activeJobId);
    if (dice.chance(0.5)) issue.refusal = await landThroughBifrost(changeOf(opened));
    else await once(() => isMerged(at));
    await once(async () => (await change()).state === 'landed');
    await once(async () => (await comments(issue.number))[0].body.includes('merged'));
  }

  return {
    /** One that fails is an unhandled rejection, which ends the run. */
    openIssue(job: string, dice: Dice) {
      const story = seeThrough(job, dice).finally(() => stories.delete(story));
      stories.add(story);
    },

    progress: () => ({ isBusy: stories.size > 0, steps }),

    async leave(): Promise<IssueFate[]> {
      hasLeft = true;
      const all = await pulls('all');
      const files = (await call('GET', '/git/trees/main?per_page=1000')).tree.map(({ path }) => path);
      const fates: IssueFate[] = [];
      for (const issue of issues) {
        const its = all.filter(isFor(issue.number));
        fates.push({
          ...issue,
          merged: its.map(({ merged }) => merged),
          comments: (await comments(issue.number)).map(({ body }) => body),
          replies: its[0] ? (await comments(its[0].number)).map(({ body }) => body) : [],
          files: files.filter((file) => [issue.job, issue.feedbackJob].some((job) => file === `${job}.txt`)),
          state: its[0] && (await client.changes.get(changeOf(its[0]))).state,
        });
      }
      return fates;
    },
  };
}

export type Maintainer = ReturnType<typeof startMaintainer>;
