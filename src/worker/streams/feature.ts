import type { Feature } from '../engine/feature.ts';
import { announce, welcomeViewer } from './announce.ts';

export default {
  duties: [announce],
  onSocketOpen: welcomeViewer,
} satisfies Feature;
