import type { Settings, SettingsChange } from '../protocol/plane-settings.ts';
import type { Transport } from './transport.ts';

const SETTINGS = '/api/settings';

export function settingsAt(transport: Transport) {
  return {
    get: () => transport.json<Settings>('GET', SETTINGS, {}),

    /** Replaces the settings that it is given, or parts of them such as `dayBudget.costUsd`. Null clears one. */
    update: (changes: SettingsChange) =>
      transport.json<Settings>('PATCH', SETTINGS, { body: changes, repeatable: true }),
  };
}
