import { readFileSync } from 'node:fs';
import { inPackage } from '../../src/local/package-root.ts';
import { WORKER } from '../../src/local/workerd.ts';
import { openInspector } from '../inspector.ts';
import { hostPlane } from './hosted-plane.ts';

const read = (path: string) => readFileSync(path, 'utf8');

/** The built Worker, with V8's inspector on the isolate that it shares with the coordinator. */
export async function startInspectedPlane(folder: string) {
  const plane = await hostPlane(folder, read(inPackage('dist/worker/index.js')), 0);
  const children = read(`/proc/self/task/${process.pid}/children`).trim().split(' ');
  const address = new URL(`/core:user:${WORKER.name}`, await plane.miniflare.getInspectorURL());
  return {
    ...plane,
    pid: Number(children.find((pid) => read(`/proc/${pid}/comm`) === 'workerd\n')),
    inspect: await openInspector(address),
  };
}
