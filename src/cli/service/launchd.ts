import { homedir } from 'node:os';
import { join } from 'node:path';
import { shellWord } from '../../protocol/text.ts';
import { type Definition, RESTART_SECONDS, STOP_SECONDS, type Supervisor } from './definition.ts';

const LABEL = 'local.bifrost';

type Value = string | number | boolean | Value[] | { [key: string]: Value };

const escaped = (text: string) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function plist(value: Value): string[] {
  const within = (tag: string, lines: string[]) => [`<${tag}>`, ...lines.map((line) => `  ${line}`), `</${tag}>`];
  if (typeof value === 'string') return [`<string>${escaped(value)}</string>`];
  if (typeof value === 'number') return [`<integer>${value}</integer>`];
  if (typeof value === 'boolean') return [`<${value}/>`];
  if (Array.isArray(value)) return within('array', value.flatMap(plist));
  const entries = Object.entries(value).flatMap(([key, inner]) => [`<key>${escaped(key)}</key>`, ...plist(inner)]);
  return within('dict', entries);
}

const logFile = ({ serviceFolder }: Definition) => join(serviceFolder, 'bifrost.log');

/** An agent of the user's login session, and not a daemon, because the CLIs' logins are in the user's keychain. */
export const launchd: Supervisor = {
  file: () => join(homedir(), 'Library/LaunchAgents', `${LABEL}.plist`),

  text: (definition) =>
    [
      '<?xml version="1.0" encoding="UTF-8"?>',
      '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
      '<plist version="1.0">',
      ...plist({
        Label: LABEL,
        ProgramArguments: [definition.node, definition.program, definition.mode],
        WorkingDirectory: definition.folder,
        EnvironmentVariables: definition.variables,
        KeepAlive: true,
        ThrottleInterval: RESTART_SECONDS,
        ExitTimeOut: STOP_SECONDS,
        // Otherwise launchd throttles the agents' CPU and disk.
        ProcessType: 'Interactive',
        StandardOutPath: logFile(definition),
        StandardErrorPath: logFile(definition),
      }),
      '</plist>\n',
    ].join('\n'),

  enable: (file) => [
    `launchctl bootout gui/$(id -u)/${LABEL} 2>/dev/null || true`,
    // bootout returns while the service is still stopping, and until it is gone bootstrap fails.
    `sh -c 'while launchctl print gui/$(id -u)/${LABEL} >/dev/null 2>&1; do sleep 1; done'`,
    `launchctl bootstrap gui/$(id -u) ${shellWord(file)}`,
  ],

  logs: (definition) => `tail -f ${shellWord(logFile(definition))}`,

  caveat: ({ node }) =>
    `macOS does not give a service your terminal's grants. In System Settings, Privacy & Security, give ${node} Full Disk Access if a job works in Documents, Desktop or Downloads, and Local Network if the plane is on your network.`,
};
