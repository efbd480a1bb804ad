#!/usr/bin/env node
// A fake Claude Code, Gemini CLI, Codex and added agent in one. Its arguments tell it which to be, and
// fake-agents.ts sets it up.
//
// The prompt steers it. Each line of the form `@step argument` is a step, and all other lines are ignored, so steps
// survive a job type's template. A prompt with no steps is answered with `Earlier user turns: N`.
//
//   @say TEXT            a message from the agent (`\n` is a line break)
//   @lines N [PREFIX]    N messages, `PREFIX1` to `PREFIXN`
//   @run COMMAND         a call of the shell tool. Nothing is run
//   @write FILE [TEXT]   a tool call that writes the file, or is denied under the permissions `read`
//   @sh COMMAND          a call of the shell tool that does run
//   @slow MS             a call of the shell tool that is silent for that long
//   @background MS       ends its turn to wait that long for a background command, then goes on (Claude alone)
//   @denied COMMAND      a call of the shell tool that is denied
//   @ask COMMAND         a call of the shell tool that runs if it is allowed: by a rule, or in two-way mode when asked
//   @question TEXT|A|B   asks a question with these options, and says `Answer: …`. With no tool for it, ends its turn on it
//   @wait FILE           waits until the file exists
//   @sleep MS
//   @limit [SECONDS]     a usage limit that resets then, or at no stated time. Codex states whole minutes, rounded down
//   @fail KIND|TEXT      fails as auth, billing, model, overloaded or context, or with this text
//   @spoil               has the provider refuse this session's history at every resume
//   @retry SECONDS       says that it met a 429 and will try again then, and goes on at once
//   @hang                prints nothing more and never exits
//   @linger              never exits after its result
//   @stubborn            ignores SIGTERM
//   @child [detached]    leaves a child that ignores SIGTERM, in a session of its own if detached
//   @stdout TEXT, @stderr TEXT   a raw line
//   @exit CODE           exits with no result
//   @quiet               succeeds without a word
//   @next                succeeds here, and leaves the remaining steps for the next prompt: an iteration of a loop
//   @promise             gives the completion promise of an autopilot job
//   @echo                repeats the prompt
//   @quota USED          says that this share of the account's quota is used (Claude alone)
//   @once STEP           the step, unless a start with this HOME has done it before: `@once limit 2`, `@once fail auth`
//   @unless FILE STEP    the step, unless the file exists: `@unless /tmp/paid fail billing`
//
// A resume whose prompt has no steps goes on after the step at which the session was cut short, so a limit or a hang
// passes on resume. A prompt that is sent again starts over: use `@once` where that may happen. As with the real
// CLIs, Gemini forgets a prompt that got no reply, and Codex starts a new thread for an id that is no UUID.
//
// Started as two-way-cli.mjs, it is a Claude with the two-way mode. That takes a message between two steps, says
// `Heard: TEXT`, and does the message's own steps first. An @ask that was cut short is asked again on resume.
//
// With the argument `acp`, it speaks the Agent Client Protocol, and asks before @write, @ask and @denied.
//
// Started as a person would, with none of those CLIs' flags for JSON, it is a shell whose prompt is `agent>`.
//
// Sessions are kept in $HOME/.fake-agents, and each start is recorded there in calls.jsonl.
import { execSync, spawn, spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { acpWire } from './acp-dialect.mjs';
import { claudeWire } from './claude-wire.mjs';
import { dialects } from './dialects.mjs';

const argv = process.argv.slice(2);
if (argv.includes('--version')) {
  console.log(`${process.argv[1].endsWith('two-way-cli.mjs') ? '2.1.0' : '0.0.0'} (fake)`);
  process.exit();
}
if (argv.includes('--help')) {
  console.log('--replay-user-messages');
  process.exit();
}
const backend = Object.keys(dialects).find((name) => argv.includes(dialects[name].tellingArgument));
const home = join(process.env.HOME, '.fake-agents');
mkdirSync(home, { recursive: true });
const record = (file, entry) => appendFileSync(join(home, file), `${JSON.stringify(entry)}\n`);
const option = (...names) => argv.find((_, index) => names.includes(argv[index - 1]));
const forever = () => sleep(2 ** 31 - 1);

async function exit(code) {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit(code);
}

if (!backend) {
  record('calls.jsonl', { argv, env: process.env, cwd: process.cwd(), pid: process.pid });
  await exit(spawnSync('sh', ['-i'], { stdio: 'inherit', env: { ...process.env, PS1: 'agent> ' } }).status);
}

const sessionFile = (id) => join(home, `${backend}-${id}.json`);
const wire = argv.includes('--input-format') ? claudeWire() : undefined;
const client = backend === 'acp' ? acpWire((id) => existsSync(sessionFile(id))) : undefined;
const stdin = await ((wire ?? client)?.prompt ?? text(process.stdin));
const resumed = client?.resumed ?? option('--resume', 'resume');
const stored = resumed && existsSync(sessionFile(resumed)) && JSON.parse(readFileSync(sessionFile(resumed), 'utf8'));
const known = stored && (backend !== 'gemini' || stored.cwd === process.cwd());
const session = known
  ? stored
  : { id: client?.sessionId ?? randomUUID(), cwd: process.cwd(), prompts: 0, replies: 0, steps: [] };
record('calls.jsonl', {
  backend,
  argv,
  env: process.env,
  stdin,
  cwd: process.cwd(),
  pid: process.pid,
  resumed,
  sessionId: session.id,
});

const cli = dialects[backend].speak(session, option, client);
if (resumed && !known && (backend !== 'codex' || /^[\da-f-]{36}$/.test(resumed)))
  await exit(cli.unknownSession(resumed));

/** Where Claude keeps its own record, in which a runner looks for a message that it did not see taken. */
function remember(text) {
  const folder = join(process.env.HOME, '.claude/projects/fake');
  mkdirSync(folder, { recursive: true });
  appendFileSync(join(folder, `${session.id}.jsonl`), `${JSON.stringify({ type: 'user', text })}\n`);
}
if (wire) remember(stdin);

const stepsIn = (prompt) => [...prompt.matchAll(/^[ \t]*@([a-z]+\b.*)$/gm)].map((match) => match[1].trim());
const written = stepsIn(stdin);
if (written.length > 0) session.steps = written;
else if (session.steps.length === 0) session.steps = [`say Earlier user turns: ${session.prompts}`];
if (session.spoilt) session.steps = ['fail API Error: 400 messages.1.content.0: text content blocks must be non-empty'];
session.prompts++;

let answered = false;
let lingers = false;

function save() {
  if ((backend === 'gemini' || client) && !answered) return;
  writeFileSync(`${sessionFile(session.id)}.new`, JSON.stringify(session));
  renameSync(`${sessionFile(session.id)}.new`, sessionFile(session.id));
}

function reply(print) {
  if (!answered) session.replies++;
  answered = true;
  save();
  return print();
}

async function end(code) {
  if (lingers) await forever();
  await wire?.closed;
  const prompt = await client?.nextPrompt();
  if (prompt) {
    session.steps = [`say Heard: ${prompt.replaceAll('\n', ' ')}`];
    await performAll();
  }
  await exit(code);
}

const firstWord = (line) => /^(\S*)\s*(.*)$/.exec(line).slice(1);

const steps = {
  say: (words) => reply(() => cli.say(words.replaceAll('\\n', '\n'))),
  lines(argument) {
    const [count, prefix] = firstWord(argument);
    reply(() => {
      for (let line = 1; line <= Number(count); line++) cli.say(`${prefix}${line}`);
    });
  },
  run: (command) => reply(() => cli.tool({ command })),
  sh(command) {
    execSync(command, { stdio: ['ignore', 'ignore', 'inherit'] });
    return steps.run(command);
  },
  slow: (ms) => reply(() => cli.tool({ command: 'make', work: () => sleep(Number(ms)) })),
  background: (ms) => cli.background(() => sleep(Number(ms))),
  denied: (command) => reply(() => cli.tool({ command, denied: true })),
  async ask(command) {
    if (cli.asksFirst) return reply(() => cli.tool({ command, asks: true, work: () => execSync(command) }));
    const isAllowed = argv.some(
      (rule) =>
        /^Bash\(.*:\*\)$/.test(rule) && `${command} `.startsWith(`${rule.slice(5, -3)} `) && !/[;&|]/.test(command),
    );
    if (isAllowed) return steps.sh(command);
    if (!option('--permission-prompt-tool')) return steps.denied(command);
    const work = async (id) => {
      session.steps.unshift(`ask ${command}`);
      save();
      const { behavior, message } = await wire.ask('Bash', { command }, id);
      session.steps.shift();
      if (behavior === 'allow') execSync(command, { stdio: ['ignore', 'ignore', 'inherit'] });
      return message && { refusal: message };
    };
    await reply(() => cli.tool({ command, work }));
  },
  async question(argument) {
    const [question, ...labels] = argument.split('|');
    if (!option('--permission-prompt-tool') || argv.includes('AskUserQuestion')) {
      steps.say(`Question: ${question}`);
      return steps.next();
    }
    const questions = [{ question, options: labels.map((label) => ({ label })) }];
    const { updatedInput } = await reply(() => wire.ask('AskUserQuestion', { questions }, randomUUID()));
    steps.say(`Answer: ${updatedInput.answers[question]}`);
  },
  write(argument) {
    const [file, content] = firstWord(argument);
    const work = () => writeFileSync(file, `${content}\n`);
    if (cli.asksFirst) return reply(() => cli.tool({ file, asks: true, work }));
    if (!cli.readOnly) work();
    return reply(() => cli.tool({ file, denied: cli.readOnly }));
  },
  async wait(file) {
    while (!existsSync(file)) await sleep(20);
  },
  sleep: (ms) => sleep(Number(ms)),
  limit: (seconds) => end(cli.limit(seconds ? Number(seconds) : undefined)),
  fail: (kind) => end(cli.fail(kind)),
  retry: (seconds) => cli.retry(Number(seconds)),
  spoil() {
    session.spoilt = true;
  },
  hang: forever,
  linger() {
    lingers = true;
  },
  stubborn: () => process.on('SIGTERM', () => {}),
  async child(detached) {
    const script = 'trap "" TERM; echo >&3; exec sleep 600';
    const child = spawn('/bin/sh', ['-c', script], { detached: Boolean(detached), stdio: ['ignore', 1, 2, 'pipe'] });
    await new Promise((ready) => child.stdio[3].once('data', ready));
    record('children.jsonl', child.pid);
  },
  stdout: (line) => console.log(line),
  stderr: (line) => console.error(line),
  exit: (code) => exit(Number(code)),
  quiet() {},
  next: () => end(cli.succeed()),
  promise: () => steps.say(`<promise>${/completion code is (\w+)/.exec(stdin)?.[1]}</promise>`),
  echo: () => reply(() => cli.say(stdin)),
  quota: (used) => cli.quota?.(Number(used)),
  once(step) {
    const mark = join(home, `once-${createHash('sha256').update(step).digest('hex')}`);
    if (existsSync(mark)) return;
    writeFileSync(mark, '');
    return perform(step);
  },
  unless(argument) {
    const [file, step] = firstWord(argument);
    if (!existsSync(file)) return perform(step);
  },
};

function perform(step) {
  const [name, argument] = firstWord(step);
  if (!steps[name]) throw new Error(`The fake agent has no step @${name}. It has: ${Object.keys(steps).join(', ')}.`);
  return steps[name](argument);
}

async function performAll() {
  while (session.steps.length > 0) {
    const step = session.steps.shift();
    save();
    await perform(step);
    for (const message of wire?.takeMessages() ?? []) {
      remember(message);
      steps.say(`Heard: ${message.split('\n').slice(1).join(' ')}`);
      session.steps.unshift(...stepsIn(message));
    }
  }
  await end(cli.succeed());
}

save();
// A CLI that prints no events at all is scripted with raw lines alone.
if (!session.steps.every((step) => /^(stdout|stderr|exit)\b/.test(step))) cli.start(stdin);
await performAll();
