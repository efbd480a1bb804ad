// All that the Worker can ask of the coordinator. A command takes the turn first, and is answered once that commits.
import { archiveCommands } from './archive.ts';
import { exchange } from './exchange.ts';
import { notificationCommands } from './notifications.ts';
import { patchJob } from './patch.ts';
import { drain, forget, heartbeat, release } from './presence.ts';
import { runCommands } from './runs/commands.ts';
import { scheduleCommands } from './schedules.ts';
import { changeSettings } from './settings.ts';
import { cancelJob, resumeJob, retryJob } from './steering.ts';
import { submit } from './submit.ts';

export const COMMANDS = {
  submit,
  patchJob,
  cancelJob,
  resumeJob,
  retryJob,
  exchange,
  heartbeat,
  release,
  drain,
  forget,
  changeSettings,
  ...runCommands,
  ...scheduleCommands,
  ...notificationCommands,
  ...archiveCommands,
};
export type CommandName = keyof typeof COMMANDS;
