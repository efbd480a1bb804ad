import type {
  Change,
  ChangeDetail,
  ChangeFilter,
  ChangePage,
  Comment,
  CommentRequest,
  LandManyRequest,
  LandManyResult,
  LandRequest,
  ReviseRequest,
  SeenRequest,
} from '../protocol/change.ts';
import type { Job, Why } from '../protocol/job.ts';
import { isTransient } from './faults.ts';
import { type CreateOptions, keyed } from './jobs.ts';
import { pause, segment, type Transport } from './transport.ts';

export interface LandingOptions {
  signal?: AbortSignal;
  /** Called at each look, with the changes that are still landing. */
  onWait?: (landing: Change[]) => unknown;
}

const CHANGES = '/api/changes';
const LONGEST_PAUSE_MS = 5000;

/** A change is found by the id or the name of any of its jobs. */
export function changesAt(transport: Transport) {
  const at = (id: string, part = '') => `${CHANGES}/${segment(id)}${part}`;
  const get = (id: string) => transport.json<ChangeDetail>('GET', at(id), { expect: 'jobIds' });
  const act = (method: 'POST' | 'DELETE', path: string, body?: object) =>
    transport.json<Change>(method, path, { body, repeatable: true, expect: 'jobIds' });
  const page = (filter: ChangeFilter = {}) =>
    transport.json<ChangePage>('GET', CHANGES, { query: filter, expect: 'changes' });

  /** Every change that matches. By default those that are open or landing, in a good order to land them. */
  async function list(filter: ChangeFilter = {}): Promise<Change[]> {
    const { changes, nextCursor } = await page(filter);
    return nextCursor ? [...changes, ...(await list({ ...filter, cursor: nextCursor }))] : changes;
  }

  return {
    page,
    list,
    get,

    /** All that it changes now, as a patch. */
    diff: (id: string) => transport.text(at(id, '/diff')),

    why: (id: string) => transport.json<Why>('GET', at(id, '/why'), { expect: 'summary' }),

    /** Queues it for landing. `wait` tells how that ends. */
    land: (id: string, request: LandRequest = {}) => act('POST', at(id, '/land'), request),

    /** Queues `ids`, or `all` that can land, to be checked together. */
    landMany: (request: LandManyRequest) =>
      transport.json<LandManyResult>('POST', `${CHANGES}/land`, { body: request, repeatable: true, expect: 'leftOut' }),

    cancelLanding: (id: string) => act('DELETE', at(id, '/land')),

    /** Asks for a pull request. The change has it as `pullRequest` once the forge does. */
    pullRequest: (id: string) => act('POST', at(id, '/pull-request')),

    discard: (id: string) => act('POST', at(id, '/discard')),

    restore: (id: string) => act('POST', at(id, '/restore')),

    comment: (id: string, request: CommentRequest, options?: CreateOptions) =>
      transport.json<Comment>('POST', at(id, '/comments'), { ...keyed(request, options), expect: 'body' }),

    /** Only one that has not been sent to the agent. */
    removeComment: (id: string, commentId: string) =>
      transport.json<Comment>('DELETE', at(id, `/comments/${segment(commentId)}`), { expect: 'body' }),

    /** Gives the follow-up that gets the unsent comments. */
    revise: (id: string, request: ReviseRequest = {}, options?: CreateOptions) =>
      transport.json<Job>('POST', at(id, '/revise'), { ...keyed(request, options), expect: 'payload' }),

    markSeen: (id: string, request: SeenRequest) => act('POST', at(id, '/seen'), request),

    /** Gives the changes once none of them is landing. After the first look it lasts through outages. */
    async wait(ids: string[], { signal, onWait }: LandingOptions = {}): Promise<ChangeDetail[]> {
      const startedAt = Date.now();
      let changes = await Promise.all(ids.map(get));
      while (changes.some(({ state }) => state === 'landing')) {
        await pause(Math.min(LONGEST_PAUSE_MS, 200 + (Date.now() - startedAt) / 20), signal);
        try {
          // One request a look, however many wait.
          const all = await list({ state: ['landing'] });
          const landing = all.filter(({ id }) => changes.some((change) => change.id === id));
          const hasLeft = ({ id, state }: Change) => state === 'landing' && !landing.some((each) => each.id === id);
          changes = await Promise.all(changes.map((change) => (hasLeft(change) ? get(change.id) : change)));
          await onWait?.(landing);
        } catch (error) {
          if (!isTransient(error)) throw error;
        }
      }
      return changes;
    },
  };
}
