export const WAYS_COMMANDS = {};
