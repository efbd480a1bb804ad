/** Every stated limit of size and count. Sizes are set against D1's 2 MB row. */
export const LIMITS = {
  bodyBytes: 1_500_000,
  /** A payload, measured as JSON. */
  payloadBytes: 1_100_000,
  /** A job's `metadata`, measured as JSON. */
  metadataBytes: 4096,
  jsonDepth: 64,
  jobsPerRequest: 1000,
  titleChars: 200,
  /** A job's time limits: a week. */
  timeoutSeconds: 604_800,
  /** A record's `output`. A longer text keeps its head and tail. */
  outputChars: 100_000,
  /** A record's `lastMessage`. */
  messageChars: 40_000,
  /** A stored diff, measured as JSON. */
  patchBytes: 1_000_000,
  errorChars: 8000,
  warnings: 20,
  /** Long texts in a list. */
  previewChars: 500,
  /** A job's stored log keeps this much of its start, and at most as much of its end. */
  logHalfBytes: 5_000_000,
  /** One output chunk. Longer text is split. */
  chunkChars: 16_000,
  /** The chunks of one exchange, all reports together, measured as JSON. */
  blockBytes: 500_000,
  /** A runner's checkpoint, measured as JSON. */
  checkpointBytes: 64_000,
  /** What a runner declares about itself, measured as JSON. */
  profileBytes: 100_000,
  /** A whole exchange, measured as JSON. */
  exchangeBytes: 4_000_000,
  pageDefault: 50,
  /** Of one page of a run's journal. */
  pageEvents: 1000,
  pageMax: 200,
  slots: 1000,
} as const;
