export const OVERNIGHT_COMMANDS = {};
