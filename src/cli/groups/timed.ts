export const TIMED_COMMANDS = {};
