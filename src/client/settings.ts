import type { Settings } from '../protocol/plane-settings.ts';
import type { Transport } from './transport.ts';

const SETTINGS = '/api/settings';

export function settingsAt(transport: Transport) {
  return {
    get: () => transport.json<Settings>('GET', SETTINGS, {}),

    /** Replaces the fields that it is given. Null clears one. */
    update: (changes: { [Field in keyof Settings]?: Settings[Field] | null }) =>
      transport.json<Settings>('PATCH', SETTINGS, { body: changes, repeatable: true }),
  };
}
