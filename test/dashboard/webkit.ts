// WebKit, the engine of every browser on an iPhone. Playwright drives only its own build of it, so this speaks WebDriver.
import { spawn } from 'node:child_process';
import which from 'which';
import { type Sandbox, until } from '../e2e/harness.ts';
import { freePort } from '../install/free-port.ts';
import { NOTE_CLICKS, untilTaken } from './refused-taps.ts';

const ENTER = '\uE007';

export const hasWebKit = ['WebKitWebDriver', 'xvfb-run'].every((name) => which.sync(name, { nothrow: true }));

/** It ends with the sandbox. Elements are named by XPath, and every step waits for its element. */
export async function launchWebKit(sandbox: Sandbox) {
  const port = await freePort();
  const env = {
    PATH: process.env.PATH,
    HOME: sandbox.newFolder('webkit'),
    TMPDIR: sandbox.newFolder('webkit'),
    WEBKIT_DISABLE_COMPOSITING_MODE: '1',
  };
  spawn('xvfb-run', ['--auto-servernum', 'WebKitWebDriver', `--port=${port}`], { env, stdio: 'ignore' });

  async function call(path: string, body?: object) {
    const request = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, request);
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error} at ${path} ${request?.body ?? ''} ${value.message}`);
    return value;
  }

  await until('WebKitWebDriver', () => call('/status').catch(() => false));
  const { sessionId } = await call('/session', { capabilities: { alwaysMatch: { timeouts: { implicit: 60_000 } } } });
  const command = (path: string, body?: object) => call(`/session/${sessionId}${path}`, body);
  const find = async (xpath: string) =>
    `/element/${Object.values(await command('/element', { using: 'xpath', value: xpath }))[0]}`;
  const evaluate = (expression: string) => command('/execute/sync', { script: `return ${expression}`, args: [] });
  return {
    visit: (url: string) => command('/url', { url }).then(() => evaluate(NOTE_CLICKS)),
    resize: (width: number, height: number) => command('/window/rect', { width, height }),
    click: (xpath: string) => untilTaken({ evaluate }, async () => command(`${await find(xpath)}/click`, {})),
    type: async (xpath: string, text: string) =>
      command(`${await find(xpath)}/value`, { text: text.replaceAll('\n', ENTER) }),
    evaluate,
  };
}
