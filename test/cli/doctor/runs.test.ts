import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDatabase } from '../../../src/local/database.ts';
import { useWorkshop } from '../../e2e/runs/workshop.ts';
import { visitDoctor } from './visit.ts';

const shop = useWorkshop();

/** Changes the database while its plane is stopped, as somebody with a SQLite shell could. */
async function editByHand(...statements) {
  await shop.plane.stop();
  await withDatabase(join(shop.sandbox.home, 'data'), (run) => run(...statements.map((sql) => [sql])));
  await shop.plane.restart();
}

test('a run that waits for approval gets a note, and one whose task no runner can take is a fault', async () => {
  const asking = await shop.start(`await ctx.breakpoint('ship', { question: 'Ship it?' });`);
  const stuck = await shop.start(`await ctx.task('train', { ...sh('true'), labels: ['gpu'] });`);
  await Promise.all([asking.waitsOn('ship'), stuck.waitsOn('train')]);
  const found = (await visitDoctor(shop.sandbox)).of('runs');
  expect(found).toMatch(/^note: .*Ship it\? => To approve: bifrost task:post/m);
  expect(found).toMatch(/^fault: .*"train".*labels: gpu/m);
  for (const { id } of [asking, stuck]) await shop.runs.cancel(id);
});

test('--fix rebuilds state that is out of step, and leaves an edited journal alone', async () => {
  const [drifted, edited] = [await shop.start('return 1;'), await shop.start('return 2;')];
  await Promise.all([drifted.ended(), edited.ended()]);
  await editByHand(
    `UPDATE runs SET state = 'cancelled' WHERE id = '${drifted.id}'`,
    `DELETE FROM run_events WHERE seq = 1 AND run_id = '${edited.id}'`,
  );
  const { mended, of } = await visitDoctor(shop.sandbox, {}, ['--fix']);
  expect(mended).toEqual([expect.stringContaining(drifted.id.slice(0, 8))]);
  expect(of('journals')).toMatch(new RegExp(`^fault: Run ${edited.id.slice(0, 8)}: .*missing.*$`));
  expect((await shop.runs.get(drifted.id)).state).toBe('completed');
});
