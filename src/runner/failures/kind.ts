// What kind of failure a text tells of. The first rule that matches wins, so specific causes precede general ones.
import type { ErrorKind } from '../../protocol/job-status.ts';

const anyOf = (...forms: RegExp[]) => new RegExp(forms.map(({ source }) => source).join('|'), 'i');

const BEFORE_STATUS = anyOf(
  /\b(?:status(?:[ _]?code)?|code|http(?:\/[\d.]+)?|error|rejected)(?<!exit code|exit status|with code)/,
  /\b(?:got|received|returned|(?:responded|replied) with|(?:request|call|fetch) failed(?: with)?)(?: an?)?/,
);
/** What follows a number that counts things: a plural, a unit or a test's outcome. */
const COUNTED = anyOf(
  /(?!status|responses|errors(?! found| in))[a-z]{2,}[^\Wsu]s(?<!this)\b/,
  /(?:[a-z]+ )?(?:tests?|files?|lines?|checks|cases)\b/,
  /(?:ms|[kmg]b|of|out of|passed|passing|failing)\b/,
);

/** An HTTP status where the words around it say that it is one. A bare number may be a line or part of an id. */
const status = (codes: string) =>
  anyOf(
    new RegExp(
      String.raw`(?:${BEFORE_STATUS.source})["':=([ ]{1,4}(?:${codes})(?![\w-]|[.:,]\d| (?:${COUNTED.source}))`,
    ),
    new RegExp(String.raw`^\W{0,3}(?:${codes})(?: ?[{[\]]| status| response\b| error\b|\W{0,3}$)`),
    new RegExp(`API Error: (?:${codes}) `),
    new RegExp(String.raw`(?:: |\n)\[(?:${codes})\] `),
  );

const NO_CONNECTION = anyOf(
  /\bE(?:CONNRESET|CONNREFUSED|TIMEDOUT|NOTFOUND|AI_AGAIN|NETUNREACH)\b/,
  /connection (?:error|failed|refused|reset|closed|lost)|unable to connect|fetch failed|socket hang up/,
  /error sending request|stream disconnected|waiting for network|request timed out/,
);

/** Causes that have no kind of their own, and are no limit. */
export const OTHER_CAUSE = anyOf(
  NO_CONNECTION,
  status(String.raw`4\d\d`),
  /INVALID_ARGUMENT|FAILED_PRECONDITION|NOT_FOUND|DEADLINE_EXCEEDED|bad request|not supported|certificate/,
  /\b(?:Type|Syntax|Range|Reference|Abort)Error\b/,
);

/** Words that name an error without being one: a file's name, and an agent's account of its work. */
const MENTION = anyOf(
  /(?<![\w./-])[\w./-]+\.(?:[cm]?[jt]sx?|json|md|py|go|rs|rb|java|kt|cs|php|sh|sql|txt|log|ya?ml|toml|html)\b/,
  /(?:\b(?:I|we)(?:'ve| have)? (?:also |now |just )?|(?:^|\n|\. )(?:[-*] )?)(?:added|implemented|fixed|wrote|written|updated|documented|refactored|tested|handled) (?:[^\n.:]|\.\w)*/,
  /\b(?:handling for|handles|tests? for|retries on) (?:[^\n.:]|\.\w)*/,
);
const MENTIONS = new RegExp(MENTION, 'gi');

interface Rule {
  kind: ErrorKind;
  form: RegExp;
  unless?: RegExp;
}

/** What one CLI says differently from the others. */
export interface Wording {
  /** A failure of the CLI's own, before it has begun, that the next start is unlikely to meet. */
  falseStart?: RegExp;
  /** Tried before the general rules, for words that those would misread. */
  first?: Rule[];
  /** Tried when no other rule matches. */
  last?: Rule[];
  /** Says that a limit is on one model. */
  oneModel?: RegExp;
}

/** The plan does not include the model, so the delay that comes with this is no use. */
export const ZERO_QUOTA = /\blimit: 0(?!\.?\d)/i;

const NAMES_A_RESET = /\bresets\b|try again (?:at|in)\b/i;

/** These come inside a limit's message, though the account is fine. */
const BUSY_PROVIDER: Rule[] = [
  { kind: 'overloaded', form: anyOf(/not your usage limit/, /server is temporarily limiting/) },
  { kind: 'overloaded', form: anyOf(/\bno capacity\b/, /MODEL_CAPACITY_EXHAUSTED/) },
];

const GENERAL: Rule[] = [
  { kind: 'context', form: /request too large for .{0,200}tokens per min/i },
  {
    kind: 'billing',
    form: anyOf(/\bspend(?:ing)? (?:limit|cap)/, /out of (?:usage )?credits/, /org is out of usage/),
    unless: NAMES_A_RESET,
  },
  {
    kind: 'billing',
    form: anyOf(
      /credit balance/,
      /insufficient[ _](?:quota|credits?|balance|funds)/,
      /credits? (?:are|is|have been) (?:depleted|exhausted)/,
      /billing[ _](?:error|disabled|hard[ _]limit|not[ _]active)/,
      /(?:requires|enable) billing|billing (?:account|is) .{0,60}(?:disabled|closed|not (?:enabled|active))/,
      /payment required|payment (?:is )?past due|subscription (?:has )?(?:expired|lapsed)/,
      /specified (?:workspace )?API usage limits?/,
      /(?:usage )?credits (?:(?:are )?required|ran out)|requires? (?:extra usage|usage credits)|extra usage is required/,
      /usage allocation has been disabled|seat type doesn't include|usage limit is set to \$0/,
      /usage_not_included|to use codex with your chatgpt plan, upgrade/,
      status('402'),
    ),
  },
  {
    kind: 'context',
    form: anyOf(
      /(?:prompt|input|conversation) (?:is )?too (?:long|large)/,
      /context[ _](?:length|window|limit)[ _](?:exceeded|reached|is full)/,
      /(?:exceeds?|exceeded|exceeding|reached|out of room in) .{0,50}context (?:window|length|limit)/,
      /maximum context length|ContextWindow(?:Exceeded|WillOverflow)/,
      /token count .{0,30}exceeds/,
      /request[ _]too[ _]large/,
      status('413'),
    ),
  },
  {
    kind: 'auth',
    form: anyOf(
      /(?:invalid|incorrect|missing|expired|no)[ _](?:x-)?(?:api[ _-]?key|bearer|auth(?:entication)?\b|credentials)/,
      /api[ _]key[ _](?:is |was |has )?(?:not valid|invalid|expired|not found|missing|revoked|reported as leaked)/,
      /authentication[ _](?:error|failed|required)|failed to (?:authenticate|log ?in|sign in)|error authenticating/,
      /\bunauthenticated\b|failed to refresh (?:oauth|access) token|invalid_grant|FatalAuthenticationError/,
      /not (?:logged|signed) in|(?:login|session) (?:has )?expired/,
      /(?:oauth|access|refresh|authentication)[ _]token.{0,40}(?:expired|revoked|invalid|be refreshed|already used)/,
      /credentials are not valid|could not load (?:the default )?credentials|set an auth method/,
      /(?:must specify|missing environment variable).{0,40}_(?:KEY|TOKEN)/,
      /(?:organization|account) (?:has been|is) (?:disabled|deactivated|suspended|on hold)/,
      /(?:organization|account) (?:does not have access to|has disabled) (?:claude(?!-)|API key)/,
      /401 unauthorized/,
      status('401'),
    ),
  },
  {
    kind: 'model',
    form: anyOf(
      /model[ _]?not[ _]?found|(?:invalid|unknown|unsupported) model\b/,
      /issue with the selected model/,
      /(?<![\w/])models?\b(?! metadata)[^\n]{0,160}(?:not found|does not exist|not supported|been (?:deprecated|retired)|no longer available)/,
      /(?:is not available with|does not have access to model|not a recognized model)/,
      /not_found_error.{0,40}model|model identifier is invalid/,
      /requested entity was not found/,
    ),
  },
  {
    kind: 'rate_limit',
    form: anyOf(
      /(?:hit|reached|exceeded|exhausted|exceed) (?!(?:your |the )?(?:retry|max|output|file|turn))(?:[\w.'-]+ ){0,5}(?:rate|usage|session|weekly|daily|hourly|monthly|spend|plan) (?:limit|cap)/,
      /(?:hit|reached|exceeded|exhausted) your (?:[\w.'-]+ ){0,4}(?:limit|quota|capacity)/,
      /(?:usage|session|weekly|daily|monthly|hour|opus|sonnet|rate|quota)[ _-]limits?[ _](?:has been |was |is )?(?:reached|exceeded|hit)/,
      /(?:^|\n)\W{0,3}limit reached|(?:limit|cap|credits|quota)\b.{0,200}\bresets? (?:at |in |on )?(?:\d|[a-z]{3,9} \d)/,
      /out of (?:extra )?usage|used (?:100% of )?your .{0,30}(?:limit|usage)/,
      /(?<!disk )\b(?:quota|allowance)\b[^\n.]{0,60} (?:has been|is|was) (?:used up|exhausted|exceeded|depleted)/,
      /used up (?:[\w'-]+ ){0,4}(?:quota|allowance)/,
      /(?<![\w/])(?:rate_limit(?:_error)?|rate[ -]limited)(?![\w/])|RateLimit(?:Error|Exceeded)/,
      /resource[ _](?:has been )?exhausted|(?<!disk )quota[ _](?:has been |is )?(?:exceeded|exhausted|reached)|quota will reset/,
      /too many (?:requests|tokens)|TerminalQuotaError|Throttling ?Exception/,
      status('429'),
    ),
  },
  // Only advice, which a limit's message gives too, as a way to another account.
  { kind: 'auth', form: /run \/login|(?:log|sign) ?in again/i },
  // In capitals only: a file's "permission denied" is no fault of the login.
  { kind: 'auth', form: /PERMISSION_DENIED/ },
  { kind: 'auth', form: anyOf(/permission_error|403 forbidden/, status('403')) },
  {
    kind: 'overloaded',
    form: anyOf(
      /overloaded_error|\b(?:is|are|currently|_is)[ _]overloaded|(?:^|[:\d"] ?)overloaded\b/,
      /\bat capacity|high (?:demand|load)/,
      /service (?:is )?(?:currently |temporarily )?unavailable|"UNAVAILABLE"|status: UNAVAILABLE/,
      /internal server error|server_error|bad gateway|gateway time-?out/,
      status('50[0234]|529'),
    ),
  },
];

export function readKind(text: string, { first = [], last = [] }: Wording): ErrorKind | null {
  const stated = text.replace(MENTIONS, '…');
  const applies = ({ form, unless }: Rule) => form.test(stated) && !unless?.test(stated);
  return [...BUSY_PROVIDER, ...first, ...GENERAL, ...last].find(applies)?.kind ?? null;
}

const ONE_MODEL = anyOf(
  /\b(?:on|for) this model\b/,
  /\b(?:opus|sonnet|haiku|fable)(?: [\d.]+)?(?: weekly| usage)? limit/,
  /limit (?:reached )?for (?:all )?(?:gpt|o\d|codex|gemini|claude-|opus|sonnet|pro models)/,
  /switch to another model/,
);

export const isModelOnly = (text: string, { oneModel }: Wording): boolean =>
  ONE_MODEL.test(text) || oneModel?.test(text) === true;

/** The CLI could not reach its provider. */
export const isConnectionFault = (text: string): boolean => NO_CONNECTION.test(text);

const STALE_LOGIN = anyOf(
  /refresh[ _]token|be refreshed|\brefresh(?:ing)? (?:the |your )?(?:oauth |access )?token|token refresh|invalid_grant/,
  /(?:oauth|access)[ _]token.{0,40}(?:expired|revoked)/,
);

/** A refresh token works once. Of two processes that spend it, the loser says this, though the winner has logged in. */
export const isStaleLogin = (text: string): boolean => STALE_LOGIN.test(text);

const BAD_REQUEST = anyOf(status('400'), /invalid_request_error|INVALID_ARGUMENT|400 bad request/);

/** The provider refused the request for what it holds. */
export const isBadRequest = (text: string): boolean => BAD_REQUEST.test(text);
