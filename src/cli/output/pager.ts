import { spawnSync } from 'node:child_process';

const NOT_FOUND = 127;

/** Prints text that is already printable, through the user's pager if it is longer than the screen. */
export function page(text: string): void {
  const { PAGER = 'less', LESS = 'FRX' } = process.env;
  const { isTTY, rows } = process.stdout;
  if (isTTY && PAGER && text.split('\n').length >= rows) {
    // Ctrl-C is the pager's meanwhile.
    const ignore = () => {};
    process.on('SIGINT', ignore);
    const { status } = spawnSync(PAGER, {
      shell: true,
      input: `${text}\n`,
      stdio: ['pipe', 'inherit', 'ignore'],
      env: { ...process.env, LESS },
    });
    process.off('SIGINT', ignore);
    if (status !== NOT_FOUND) return;
  }
  process.stdout.write(`${text}\n`);
}
