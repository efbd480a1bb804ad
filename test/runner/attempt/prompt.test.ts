import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JOB_TYPES } from '../../../src/protocol/job-types.ts';
import { handoverPrompt, taskPrompt } from '../../../src/runner/attempt/prompt.ts';
import { assignment, scratchFolders } from '../scratch.ts';

const promptOf = (type, payload, more, home = scratchFolders().base) =>
  taskPrompt(assignment(payload, { type, ...more }), home);

test('a task that looks like a placeholder stays text', () => {
  const topic = "{{guidance}} {{task}} $& $' $1";
  const prompt = promptOf('research', { topic, prompt: 'Be brief.', depth: 'deep' });
  expect(prompt.endsWith(`${topic}\n\nBe brief.`)).toBe(true);
  expect(prompt).toContain(JOB_TYPES.research.guidance.deep);
});

test('guidance follows the mode, or else is the first entry', () => {
  expect(promptOf('clara', { mode: 'focus' })).toContain(JOB_TYPES.clara.guidance.focus);
  expect(promptOf('research', { topic: 'Tides' })).toContain(JOB_TYPES.research.guidance.standard);
});

test.each(['review 12', '/review 12', ' /review 12\n'])('the workflow %j is a slash command', (command) => {
  expect(promptOf('workflow', { command, prompt: 'Be strict.' })).toBe('/review 12\n\nBe strict.');
});

test('the shell gets its line as it is', () => {
  expect(promptOf('workflow', { command: ' ls {{task}}\n', backend: 'shell' })).toBe(' ls {{task}}\n');
});

test('a follow-up has no template', () => {
  const parent = { task: 'Tides', output: 'The moon.' };
  expect(promptOf('research', { topic: 'Tides', prompt: 'Why?' }, { parent })).toBe('Why?');
  expect(promptOf('research', { topic: 'Tides' }, { parent })).toMatch(/^Carry on/);
});

test("the owner's template replaces the type's, unless it would lose the task", () => {
  const { base, templates } = scratchFolders('templates');
  writeFileSync(join(templates, 'session.md'), '\uFEFFHouse rules.\r\n{{ Task }}\r\n');
  expect(promptOf('session', { prompt: 'Go' }, {}, base)).toBe('House rules.\nGo');
  writeFileSync(join(templates, 'session.md'), 'House rules.');
  expect(() => promptOf('session', { prompt: 'Go' }, {}, base)).toThrow(/session.md has no \{\{task\}\}/);
  writeFileSync(join(templates, 'session.md'), '{{task}}', 'utf16le');
  expect(() => promptOf('session', { prompt: 'Go' }, {}, base)).toThrow(/session.md is not UTF-8.*UTF-16/);
});

test('a handover has the task, the job that it follows and the progress, and is left out when there is none', () => {
  const parent = { task: 'Plan it', output: 'Three steps' };
  const previous = { reason: 'crashed', output: 'Step one is done' };
  expect(handoverPrompt(assignment({}, { parent, previous }), 'Do it')).toMatch(
    /^Do it\n.*Handover note.*Plan it.*Three steps.*Step one is done$/s,
  );
  expect(handoverPrompt(assignment({}, { previous: { reason: 'crashed', output: '\n' } }), 'Do it')).toBe('Do it');
});
