export const DASHBOARD_COMMANDS = {};
