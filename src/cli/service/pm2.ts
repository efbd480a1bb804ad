import { join } from 'node:path';
import { shellWord } from '../../protocol/text.ts';
import { RESTART_SECONDS, STOP_SECONDS, type Supervisor } from './definition.ts';

const APP = 'bifrost-api';

export const pm2: Supervisor = {
  file: ({ serviceFolder }) => join(serviceFolder, 'ecosystem.config.json'),

  text({ node, program, mode, folder, variables }) {
    const app = {
      name: APP,
      interpreter: node,
      script: program,
      args: [mode],
      cwd: folder,
      env: variables,
      restart_delay: RESTART_SECONDS * 1000,
      // By default PM2 signals the agents and the plane too, and kills them all 1.6 s later.
      treekill: false,
      shutdown_with_message: true,
      kill_timeout: STOP_SECONDS * 1000,
      pmx: false,
    };
    return `${JSON.stringify({ apps: [app] }, null, 2)}\n`;
  },

  enable: (file) => [`pm2 startOrRestart ${shellWord(file)}`, 'pm2 save', 'pm2 startup'],

  logs: () => `pm2 logs ${APP}`,
};
