// A runner of one turn, for tests to pause and kill. It prints the turn's result.
import { runTurn } from '../../../src/runner/agents/run-turn.ts';

const request = { ...JSON.parse(process.argv[2]), now: Date.now, signal: new AbortController().signal };
const result = await runTurn(request, { output() {}, session() {}, answered() {} });
console.log(
  JSON.stringify({
    ...result,
    lastMessage: result.lastMessage.slice(-100),
    peakMb: process.resourceUsage().maxRSS / 1024,
  }),
);
