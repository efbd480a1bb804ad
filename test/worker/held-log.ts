// Vitest sends each console line to Node, and ends a file only once all are acknowledged. A line from a Durable Object
// that is then wiped never is, and the run hangs. So the plane's lines are held here, and a test that fails prints them.
import { beforeEach } from 'vitest';

const lines = [];
for (const level of ['log', 'warn', 'error']) console[level] = (...parts) => void lines.push(parts);

beforeEach(({ onTestFailed }) => {
  lines.length = 0;
  onTestFailed(() => {
    for (const parts of lines) console.info(...parts);
  });
});
