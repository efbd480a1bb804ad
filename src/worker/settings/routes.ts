import { Settings, settingsShape } from '../../protocol/plane-settings.ts';
import { route } from '../http/route.ts';
import { settingRows, toSettings } from './store.ts';

const paths = ['/api/settings'];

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
      body: Settings,
      result: Settings,
    },
    async ({ coordinator, body, json }) => {
      const values = body();
      const named = Object.keys(json as object).filter((name) => name in settingsShape);
      return coordinator.run('changeSettings', named, values);
    },
  ),
];
