import { expect, test } from 'vitest';
import { startReceiver } from '../../fakes/receiver.ts';
import { useWorkshop } from './workshop.ts';

const shop = useWorkshop();

test("a run's breakpoint is told once, and the command in the message approves it", async () => {
  const receiver = await startReceiver();
  const told = () => receiver.received.map(({ body }) => JSON.parse(body));
  await shop.project().bifrost('notify', 'add', 'me', receiver.url);
  const run = await shop.start(
    `await ctx.task('build', sh('true')); await ctx.breakpoint('ship', { question: 'Ship it?' });`,
  );
  await expect.poll(told).toMatchObject([{ type: 'approval_needed', data: { run: { id: run.id } } }]);

  const [, command] = /^test\nShip it\?\nApprove with: bifrost (.+)$/.exec(told()[0].data.text);
  expect(await run.bifrost(...command.split(' '))).toMatchObject({ exitCode: 0 });
  await expect.poll(() => told().map(({ type }) => type)).toEqual(['approval_needed', 'run_completed']);
});
