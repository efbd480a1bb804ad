import { readFileSync } from 'node:fs';
import { inPackage } from '../../src/local/package-root.ts';
import { WORKER } from '../../src/local/workerd.ts';
import { openInspector } from '../inspector.ts';
import { hostPlane } from './hosted-plane.ts';

/** The built Worker, with V8's inspector on the isolate that it shares with the coordinator. */
export async function startInspectedPlane(folder: string) {
  const plane = await hostPlane(folder, readFileSync(inPackage('dist/worker/index.js'), 'utf8'), { inspectorPort: 0 });
  const address = new URL(`/core:user:${WORKER.name}`, await plane.miniflare.getInspectorURL());
  return {
    ...plane,
    inspect: await openInspector(address),
  };
}
