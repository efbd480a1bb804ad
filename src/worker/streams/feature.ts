import type { Feature } from '../engine/feature.ts';
import { announce, dismissViewer, welcomeViewer } from './announce.ts';

export default {
  duties: [announce],
  onSocketOpen: welcomeViewer,
  onSocketClose: dismissViewer,
} satisfies Feature;
