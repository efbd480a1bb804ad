import { Settings, SettingsChange } from '../../protocol/plane-settings.ts';
import { route } from '../http/route.ts';
import { changeSettings } from './commands.ts';
import { settingRows, toSettings } from './store.ts';

const paths = ['/api/settings'] as const;

export const settingsRoutes = [
  route(
    { method: 'get', paths, summary: "The plane's settings", roles: ['admin', 'client'], result: Settings },
    async ({ db }) => toSettings(await settingRows(db)),
  ),

  route(
    {
      method: 'patch',
      paths,
      summary: 'Change settings. Null clears one',
      roles: ['admin'],
      body: SettingsChange,
      result: Settings,
    },
    async ({ coordinator, body }) => coordinator.run(changeSettings, body),
  ),
];
