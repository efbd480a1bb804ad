export const examples = (...commands: string[]): string =>
  `\nExamples:\n${commands.map((command) => `  ${command.includes('bifrost ') ? '' : 'bifrost '}${command}`).join('\n')}`;

export const JOB_ID = ['<id>', "the job's id, a unique prefix of it, or its name"] as const;

/** Parses an option that may be repeated, or given as a list with commas. */
export const commaList = (typed: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...typed.split(',').flatMap((entry) => entry.trim() || []),
];

/** Parses an option that may be repeated, and whose values may have commas. */
export const repeated = (typed: string, earlier: string[] = []): string[] => [...earlier, typed];

export const JOB_IDS = "each a job's id, a unique prefix of it, or its name";
