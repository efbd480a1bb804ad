/** Every stated limit of a run. */
export const RUN_LIMITS = {
  /** Steps and log lines of one run. */
  steps: 10_000,
  keyChars: 200,
  /** Inputs, an output, a schema or any other value in the journal, measured as JSON. */
  valueBytes: 500_000,
  schemaBytes: 50_000,
  valueDepth: 40,
  pageEvents: 1000,
  /** Processes that one runner keeps loaded. */
  processes: 32,
} as const;
