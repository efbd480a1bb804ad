export const WORK_COMMANDS = {};
