import { startRunner } from '../../src/runner/runner.ts';

const [url, token, home, slots] = process.argv.slice(2);
const runner = await startRunner({
  url,
  token,
  home,
  startFolder: '/',
  environment: { BIFROST_SLOTS: slots, BIFROST_KEEP_AWAKE: '0' },
  envFile: `${home}/.env`,
  shellByDefault: true,
  log: { info() {}, warn: console.warn, error: console.error },
});
await runner.connected;
process.send('ready');
