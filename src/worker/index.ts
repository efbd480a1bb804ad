import { app } from './app.ts';
import { coordinatorOf } from './coordinator/stub.ts';
import type { Env } from './env.ts';

export { Coordinator } from './coordinator/coordinator.ts';

export default {
  fetch: app.fetch,
  scheduled: (_, env) => coordinatorOf(env).tick(),
} satisfies ExportedHandler<Env>;
