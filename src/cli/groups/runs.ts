export const RUNS_COMMANDS = {};
