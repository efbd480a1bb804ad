// A new workers.dev name takes a while to resolve, and an upgrade to reach every data centre.
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../protocol/problem.ts';
import { VERSION } from '../../protocol/version.ts';
import { errorMessage } from '../../runner/errors.ts';
import { clientOf } from '../connection.ts';

const PATIENCE_MS = 180_000;
const PAUSE_MS = 1000;

/** Resolves once this release answers at the URL, and takes `newToken` if there is one. */
export async function awaitPlane(url: string, newToken?: string, patienceMs = PATIENCE_MS): Promise<void> {
  const client = clientOf({ url, token: newToken });
  for (const deadline = Date.now() + patienceMs; ; await sleep(PAUSE_MS)) {
    try {
      const { version } = await client.health();
      if (version !== VERSION) throw new Error(`It still runs version ${version}, not ${VERSION}.`);
      if (newToken) await client.runners.list();
      return;
    } catch (error) {
      if (Date.now() < deadline) continue;
      throw new Error(
        `The Worker is uploaded, but is not ready at ${url}. ${errorMessage(error)} A new address can take some minutes. Nothing is lost: deploy again to finish.`,
      );
    }
  }
}

export async function firstAccepted(url: string, tokens: string[]): Promise<string | undefined> {
  for (const token of tokens) {
    try {
      await clientOf({ url, token }).runners.list();
      return token;
    } catch (error) {
      if (!(error instanceof Problem && error.code === 'unauthorized')) throw error;
    }
  }
}
