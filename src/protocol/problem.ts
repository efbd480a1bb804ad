/** Each stable error code, with its HTTP status and title. */
export const PROBLEMS = {
  malformed_json: [400, 'Malformed JSON'],
  invalid_request: [400, 'Invalid request'],
  ambiguous_id: [400, 'Ambiguous id'],
  unauthorized: [401, 'Unauthorized'],
  forbidden: [403, 'Forbidden'],
  not_found: [404, 'Not found'],
  method_not_allowed: [405, 'Method not allowed'],
  illegal_transition: [409, 'Illegal transition'],
  stale_lease: [409, 'Stale lease'],
  not_eligible: [409, 'Runner not eligible'],
  not_resumable: [409, 'Not resumable'],
  name_taken: [409, 'Name taken'],
  conflict: [409, 'Conflict'],
  too_large: [413, 'Too large'],
  idempotency_mismatch: [422, 'Idempotency key reused'],
  internal: [500, 'Internal error'],
  not_configured: [503, 'Not configured'],
  unavailable: [503, 'Temporarily unavailable'],
  importing: [503, 'Import under way'],
  quota_spent: [503, 'Daily quota spent'],
  database_full: [507, 'Database full'],
} as const;
export type ProblemCode = keyof typeof PROBLEMS;

/** An RFC 9457 problem document. */
export interface ProblemDocument {
  type: string;
  title: string;
  status: number;
  code: string;
  /** What happened, with the value, and what to do. */
  detail: string;
  errors?: { field: string; message: string }[];
}

/** A refusal that its reader can act on. The plane throws it, and the client throws it again. */
export class Problem extends Error {
  override readonly name = 'Problem';

  constructor(readonly document: ProblemDocument) {
    super(document.detail);
  }

  get code(): string {
    return this.document.code;
  }
}

export function problem(code: ProblemCode, detail: string, errors?: ProblemDocument['errors']): Problem {
  const [status, title] = PROBLEMS[code];
  return new Problem({ type: `urn:bifrost:problem:${code}`, title, status, code, detail, ...(errors && { errors }) });
}
