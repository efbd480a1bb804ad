// A stand-in for one repository on GitHub. Its answers are GitHub's own examples with the test's facts laid over them,
// and each request and answer that strays from GitHub's description is kept in `faults`.
import { EDITED_AT_QUERY } from '../../../src/worker/forges/api/github.ts';
import { sha256 } from '../../../src/worker/secrets.ts';
import { exampleOf, faultsOfAnswer, readRequest } from './described.ts';

export const REPO = 'acme/shop';
export const REMOTE = `https://github.com/${REPO}.git`;
const LOGS = 'https://logs.github.test';

const now = () => new Date().toISOString().replace(/\.\d+/, '');
const user = (login) => ({ ...exampleOf('issues/list-for-repo').user, login });
// GitHub's example lacks a `language`, here and in `source`, which its description requires.
const repository = () => ({
  ...{ ...exampleOf('repos/get'), language: null, source: undefined, parent: undefined },
  ...{ full_name: REPO, clone_url: REMOTE, default_branch: 'main' },
});

class Answer {
  constructor(status, body?, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}

export class GitHub {
  token = 'made-up-token';
  writers = ['ada', 'bot'];
  pageSize = 100;
  /** Issues and pull requests, by number from 1. */
  items = [];
  /** The commit of each branch, and the checks of each commit. */
  branches = { main: 'main-1' };
  checks = {};
  requests = [];
  faults = [];
  /** May answer in GitHub's place, or throw, before a request is acted on or after. */
  before = (_operationId): Response | undefined => undefined;
  after = (_operationId): unknown => undefined;
  #ids = 100;

  item = (number) => this.items[number - 1];
  count = (operationId) => this.requests.filter((request) => request.operationId === operationId).length;
  texts = (number) => this.item(number).comments.map(({ body }) => body);

  update(number, fields = {}) {
    return Object.assign(this.item(number), fields, { updated_at: now() });
  }

  open(by, title, body = '', more = {}) {
    const lists = { labels: [], events: [], comments: [], reviews: [], lines: [] };
    this.items.push({ number: this.items.length + 1, by, title, body, state: 'open', ...lists, ...more });
    return this.update(this.items.length).number;
  }

  happen(number, login, event, more = {}) {
    this.update(number).events.push({ id: ++this.#ids, actor: user(login), event, created_at: now(), ...more });
  }

  label(number, login, name = 'bifrost') {
    this.item(number).labels = [...new Set([...this.item(number).labels, name])];
    this.happen(number, login, 'labeled', { label: { name, color: 'fff' } });
  }

  comment(number, login, body) {
    const comment = { id: ++this.#ids, user: user(login), body, created_at: now(), updated_at: now() };
    this.update(number).comments.push(comment);
    return comment;
  }

  review(number, login, state, body, lines = []) {
    const review = { id: ++this.#ids, user: user(login), state, body };
    this.update(number).reviews.push(review);
    for (const line of lines) {
      this.item(number).lines.push({ id: ++this.#ids, pull_request_review_id: review.id, user: user(login), ...line });
    }
    return review;
  }

  /** With a `log` it is a job of GitHub Actions, and otherwise a status. */
  check(commit, name, verdict, log?) {
    this.checks[commit] = { ...this.checks[commit], [name]: { id: ++this.#ids, name, verdict, log } };
  }

  #issue = ({ number, by, title, body, state, labels, comments, head, updated_at }) => ({
    ...exampleOf('issues/list-for-repo'),
    ...{ number, title, body, state, labels, updated_at, user: user(by), comments: comments.length },
    ...(!head && { pull_request: undefined }),
  });

  #pull({ number, by, title, body, state, head, base, updated_at, shown }, example = exampleOf('pulls/get')) {
    const side = (ref) => ({ ...example.base, ref, sha: this.branches[ref] });
    const html_url = `https://github.com/${REPO}/pull/${number}`;
    return {
      ...example,
      number,
      title,
      body,
      state,
      updated_at,
      html_url,
      user: user(by),
      labels: [],
      requested_teams: [],
      head: side(head),
      base: side(base),
      ...shown,
    };
  }

  #checksOf = (commit, hasLog) => Object.values(this.checks[commit] ?? {}).filter(({ log }) => Boolean(log) === hasLog);

  #operations = {
    'users/get-authenticated': (_, __, example) => ({ ...example(), login: 'bot' }),
    'repos/get': () => ({
      ...repository(),
      permissions: { admin: false, pull: true, push: this.writers.includes('bot') },
    }),
    'repos/get-collaborator-permission-level': ({ username }, _, example) => ({
      ...example(),
      user: null,
      permission: this.writers.includes(username) ? 'write' : 'read',
    }),
    'issues/list-for-repo': ({ since = '', labels, state }) =>
      this.items
        .filter((item) => item.updated_at >= since && [item.state, 'all'].includes(state))
        .filter((item) => !labels || item.labels.includes(labels))
        .map(this.#issue)
        .reverse(),
    'issues/get': ({ issue_number }) => this.#issue(this.item(issue_number)),
    'issues/list-events': ({ issue_number }, _, example) =>
      this.item(issue_number).events.map((event) => ({ ...example(), ...event })),
    'issues/list-comments': ({ issue_number }, _, example) =>
      this.item(issue_number).comments.map((comment) => ({ ...example(), ...comment })),
    'issues/create-comment': ({ issue_number }, { body }, example) =>
      new Answer(201, { ...example(), ...this.comment(issue_number, 'bot', body) }),
    'issues/update-comment': ({ comment_id }, { body }, example) => {
      const comment = this.items.flatMap(({ comments }) => comments).find(({ id }) => id === comment_id);
      if (!comment) return Response.json({ message: 'Not Found' }, { status: 404 });
      return { ...example(), ...Object.assign(comment, { body, updated_at: now() }) };
    },
    'pulls/list': ({ head }, _, example) =>
      this.items.filter((item) => `acme:${item.head}` === head).map((item) => this.#pull(item, example())),
    'pulls/create': (_, { title, body, head, base }) => {
      if (!this.branches[base]) {
        const errors = [{ resource: 'PullRequest', field: 'base', code: 'invalid' }];
        return new Answer(422, { message: 'Validation Failed', errors, documentation_url: 'https://docs.github.com' });
      }
      const shown = { merged: false, draft: false, mergeable: true, mergeable_state: 'clean' };
      return new Answer(201, this.#pull(this.item(this.open('bot', title, body, { head, base, shown }))));
    },
    'pulls/get': ({ pull_number }) => this.#pull(this.item(pull_number)),
    'pulls/update': ({ pull_number }, fields) => this.#pull(this.update(pull_number, fields)),
    'pulls/merge': ({ pull_number }, { sha, merge_method }, example) => {
      const { head, shown } = this.item(pull_number);
      if (sha !== this.branches[head]) return new Answer(409, { message: 'Head branch was modified.' });
      const merged = { ...shown, merged: true, merge_commit_sha: `${merge_method}-of-${pull_number}` };
      this.update(pull_number, { state: 'closed', shown: merged });
      return example();
    },
    'pulls/list-reviews': ({ pull_number }, _, example) =>
      this.item(pull_number).reviews.map((review) => ({ ...example(), ...review })),
    'pulls/list-review-comments': ({ pull_number }, _, example) =>
      this.item(pull_number).lines.map((line) => ({ ...example(), ...line })),
    'repos/get-combined-status-for-ref': ({ ref }, _, example) => ({
      ...example(),
      statuses: this.#checksOf(ref, false).map(({ name, verdict }) => ({
        ...example().statuses[0],
        ...{ context: name, state: verdict, description: `${name} says ${verdict}` },
      })),
    }),
    'checks/list-for-ref': ({ ref }, _, example) => ({
      ...example(),
      check_runs: this.#checksOf(ref, true).map(({ id, name, verdict }) => {
        const [run] = example().check_runs;
        const state = verdict === 'pending' ? { status: 'in_progress', conclusion: null } : { conclusion: verdict };
        return { ...run, id, name, ...state, app: { ...run.app, slug: 'github-actions' } };
      }),
    }),
    'actions/download-job-logs-for-workflow-run': ({ job_id }) =>
      new Answer(302, undefined, { location: `${LOGS}/${job_id}` }),
  };

  #log(url, headers) {
    if (headers.has('authorization')) this.faults.push('The token was sent to the host of the logs.');
    const all = Object.values(this.checks).flatMap(Object.values);
    return new Response(all.find(({ id }) => url.pathname === `/${id}`).log);
  }

  #graphql({ query, variables }) {
    if (query !== EDITED_AT_QUERY) this.faults.push(`An unknown query: ${query}`);
    return Response.json({
      data: { repository: { issue: { lastEditedAt: this.item(variables.number).editedAt ?? null } } },
    });
  }

  #paged(list, { page = 1, per_page = 30 }) {
    const size = Math.min(per_page, this.pageSize);
    const link = list.length > page * size && { link: `<https://api.github.com/next>; rel="next"` };
    return new Answer(200, list.slice((page - 1) * size, page * size), { ...link });
  }

  async #answer(request) {
    const url = new URL(request.url);
    if (url.origin === LOGS) return this.#log(url, request.headers);
    if (url.origin !== 'https://api.github.com') return new Response('', { status: 503 });
    const sent = request.body && (await request.json());
    if (url.pathname === '/graphql') return this.#graphql(sent);
    const { operation, params, faults } = readRequest(request.method, url, sent);
    const { operationId } = operation ?? {};
    const noted = { operationId, status: 0 };
    this.requests.push(noted);
    if (!request.headers.has('user-agent')) faults.push('it has no User-Agent');
    this.faults.push(...faults.map((fault) => `${request.method} ${url}: ${fault}`));
    if (request.headers.get('authorization') !== `Bearer ${this.token}`) {
      return Response.json({ message: 'Bad credentials' }, { status: 401 });
    }
    const result =
      this.before(operationId) ?? this.#operations[operationId](params, sent, () => exampleOf(operationId));
    if (result instanceof Response) return result;
    const { status, body, headers } =
      result instanceof Answer ? result : Array.isArray(result) ? this.#paged(result, params) : new Answer(200, result);
    const text = JSON.stringify(body);
    const etag = `"${await sha256(text ?? '')}"`;
    const isSame = request.headers.get('if-none-match') === etag;
    noted.status = isSame ? 304 : status;
    const strays = isSame ? [] : faultsOfAnswer(operation, status, text && JSON.parse(text));
    this.faults.push(...strays.map((fault) => `The answer to ${operationId}: ${fault}`));
    await this.after(operationId);
    return new Response(isSame ? null : text, { status: noted.status, headers: { ...headers, etag } });
  }

  fetch = async (url, init) => {
    const response = await this.#answer(new Request(url, init));
    response.headers.set('date', new Date().toUTCString());
    return response;
  };
}
