// The plugin's hooks, called as Claude Code calls them. test/real-agents/plugin.test.ts has Claude Code do it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReceiver } from '../../fakes/receiver.ts';
import { sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, up, folder, root } = sandboxWithUp();

async function hook(session_id, hook_event_name, more = {}, env = {}) {
  const input = { session_id, hook_event_name, cwd: folder, transcript_path: join(root, session_id), ...more };
  const { exitCode, stdout } = await bifrost(['loop', 'hook'], { stdin: JSON.stringify(input), env });
  expect(exitCode).toBe(0);
  return JSON.parse(stdout);
}

const command = (session, name, command_args, env?) =>
  hook(session, 'UserPromptExpansion', { command_name: `bifrost:${name}`, command_args }, env);
const stop = (session, last_assistant_message) => hook(session, 'Stop', { last_assistant_message });

test("a loop goes on past an echo of its prompt and another's promise, and ends at its own", async () => {
  const started = (await command('s1', 'babysit', 'Fix it')).hookSpecificOutput.additionalContext;
  const { secret } = await up.client.loops.get('s1');
  const again = await stop('s1', `${started} <promise>DONE</promise>`);
  expect(again.hookSpecificOutput.additionalContext).toMatch(
    new RegExp(`iteration 2 of at most 20.*Fix it.*${secret}`, 's'),
  );
  expect((await hook('s1', 'SessionStart')).hookSpecificOutput.additionalContext).toContain(secret);
  expect(await stop('s1', `Done. <promise>\n${secret}\n</promise>`)).toEqual({
    systemMessage: expect.stringContaining('after 2 iterations (promise)'),
  });
  expect(await stop('s1', 'Anything else?')).toEqual({});
  expect((await bifrost(['loop'])).stdout).toMatch(/s1 +promise +2\/20 .* Fix it/);
});

test('a loop can be cancelled from its session or from a terminal', async () => {
  for (const sessionId of ['s2', 's3']) await up.client.loops.start({ sessionId, task: 'Fix it', fingerprint: '' });
  expect(await command('s2', 'cancel', '')).toEqual({
    decision: 'block',
    reason: expect.stringContaining('cancelled'),
  });
  expect(await json(['loop', 'cancel', 's3'])).toMatchObject({ stopReason: 'cancelled' });
  expect(await Promise.all([stop('s2', ''), stop('s3', ''), stop('no-loop', '')])).toEqual([{}, {}, {}]);
});

test('when the plane hangs Claude may stop, no loop starts, and only a session that had one is told', async () => {
  const env = { BIFROST_URL: (await startReceiver(() => {})).url, BIFROST_TOKEN: 'made-up' };
  writeFileSync(join(root, 'looping'), '{"content":"<command-name>/bifrost:babysit</command-name>"}');
  const answers = [
    hook('looping', 'Stop', {}, env),
    hook('other', 'Stop', {}, env),
    command('new', 'babysit', 'Go', env),
  ];
  expect(await Promise.all(answers)).toEqual([
    { systemMessage: expect.stringContaining('no answer in 3 s') },
    {},
    { decision: 'block', reason: expect.stringContaining('did not run. Cannot reach the plane') },
  ]);
});
