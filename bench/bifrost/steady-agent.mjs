#!/usr/bin/env node
// Speaks as Claude Code for as many seconds as its prompt says: a 200-byte line a second, a tool call every 10.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const session_id = randomUUID();
const print = (event) => console.log(JSON.stringify({ ...event, session_id }));
const say = (block) => print({ type: 'assistant', message: { id: randomUUID(), model: 'bench', content: [block] } });
// Real prose, since how well a log is packed depends on what is in it.
const docs = new URL('../../docs/', import.meta.url);
const prose = readdirSync(docs)
  .filter((name) => name.endsWith('.md') && name !== 'api-reference.md')
  .map((name) => readFileSync(new URL(name, docs), 'utf8'))
  .join('');
const seconds = Number.parseInt(await text(process.stdin), 10);

print({ type: 'system', subtype: 'init' });
for (let second = 1; second <= seconds; second++) {
  await sleep(1000);
  say({ type: 'text', text: prose.slice(second * 200, second * 200 + 200) });
  if (second % 10 > 0) continue;
  say({ type: 'tool_use', id: `tool-${second}`, name: 'Read', input: { file_path: 'a.ts' } });
  print({
    type: 'user',
    message: { content: [{ type: 'tool_result', tool_use_id: `tool-${second}`, content: 'ok' }] },
  });
}
print({
  type: 'result',
  is_error: false,
  result: 'Done',
  total_cost_usd: 0.01,
  usage: { input_tokens: 1, output_tokens: 1 },
});
