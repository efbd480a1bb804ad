export const archiveCommands = {};
