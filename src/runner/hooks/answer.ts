// What a hook's stdout says. An answer that cannot be taken, and may have been a veto, must not open a gate.
import { check, isPlainObject, quoted } from '../../protocol/fields.ts';
import { HOOK_LIMITS, HookOutcome } from '../../protocol/run-hooks.ts';
import { cutEnd } from '../../protocol/text.ts';

export type Verdict = Pick<HookOutcome, 'status' | 'reason' | 'output'>;

const READS_AS_VETO = /"veto"\s*:\s*true|"decision"\s*:\s*"block"/;

const unusable = (what: string, mayBeVeto: boolean): Verdict => ({
  status: mayBeVeto ? 'failed' : 'no_json',
  reason: `${what} Print one JSON value, such as {}, and send logs to stderr.`,
});

/** Past the limit, `stdout` is only the start of what was printed. */
export function readAnswer(stdout: string): Verdict {
  const text = stdout.trim();
  const readsAsVeto = READS_AS_VETO.test(text);
  if (stdout.length > HOOK_LIMITS.outputBytes) {
    return unusable(`It printed more than ${HOOK_LIMITS.outputBytes} bytes.`, readsAsVeto || text.startsWith('{'));
  }
  let output: unknown;
  try {
    output = JSON.parse(text);
  } catch {
    return unusable(text ? `It printed no JSON, but ${quoted(text)}.` : 'It printed nothing.', readsAsVeto);
  }
  const fault = check(HookOutcome.shape.output, output, 'Its JSON').errors?.[0];
  if (fault) return unusable(fault.message, readsAsVeto);
  if (!isPlainObject(output) || !(output.veto === true || output.decision === 'block')) return { status: 'ok', output };
  return {
    status: 'vetoed',
    reason: cutEnd(typeof output.reason === 'string' ? output.reason : 'It gave no reason.', 1000),
    output,
  };
}
