import * as shapes from '../../protocol/talk.ts';
import type { Feature } from '../engine/feature.ts';
import { questionItems } from './inbox.ts';
import { say } from './messages.ts';
import { exchangeTalk } from './orders.ts';
import { answer } from './questions.ts';
import { talkRoutes } from './routes.ts';

export default {
  routes: talkRoutes,
  shapes: [shapes],
  commands: { say, answer },
  exchange: exchangeTalk,
  inbox: questionItems,
} satisfies Feature;
