export const OPS_COMMANDS = {};
