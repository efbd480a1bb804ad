import { Engine } from './engine/coordinator.ts';
import { coordinatorOf } from './engine/stub.ts';
import type { Env } from './env.ts';
import { FEATURES } from './features.ts';
import { createApp } from './http/app.ts';
import { serveReading } from './http/reader.ts';

export class Coordinator extends Engine {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env, FEATURES);
  }

  override fetch(request: Request) {
    return request.method === 'POST' ? serveReading(request, this.env, FEATURES) : super.fetch(request);
  }
}

export default {
  fetch: createApp(FEATURES).fetch,
  scheduled: (_, env) => coordinatorOf(env, FEATURES).tick(),
} satisfies ExportedHandler<Env>;
