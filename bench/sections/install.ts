// The disk that an install takes, by `du`. It needs the npm registry.
import { createSandbox } from '../../test/e2e/harness.ts';
import { installFull, installSmall } from '../../test/install/installed.ts';
import { rounded, verdict } from '../figures.ts';

export default async function install() {
  const sandbox = createSandbox();
  try {
    const [full, small] = [await installFull(sandbox), await installSmall(sandbox)];
    verdict(
      `The small install: ${rounded(small.megabytes)} MB, where the full one has ${rounded(full.megabytes)} MB (under 40)`,
      small.megabytes < 40,
    );
  } finally {
    await sandbox.close();
  }
}
