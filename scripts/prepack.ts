// npm runs this before `prepare` on a pack or a publish. A build never clears these folders, so they may hold files
// of earlier builds. `npm pack --ignore-scripts` skips it, and so is safe beside a running `up`.
import { rmSync } from 'node:fs';

for (const folder of ['dist/node', 'dist/types', 'dist/bench']) rmSync(folder, { recursive: true, force: true });
