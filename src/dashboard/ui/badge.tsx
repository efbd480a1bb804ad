import './badge.css';
import {
  Ban,
  CalendarClock,
  CircleCheck,
  CircleDashed,
  CirclePlay,
  CircleX,
  GitMerge,
  GitPullRequestArrow,
  Hand,
  Hourglass,
  type LucideIcon,
  Moon,
  Pause,
  Radio,
  ShieldCheck,
  SquareTerminal,
  Unplug,
} from 'lucide-react';
import { inWords } from './format.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'accent' | 'plain';

/** Each state has a shape and a word, so that none is told by its colour alone. */
const LOOKS = {
  scheduled: ['plain', CalendarClock],
  pending: ['plain', CircleDashed],
  running: ['busy', CirclePlay],
  rate_limited: ['warn', Hourglass],
  stale: ['warn', Unplug],
  needs_you: ['warn', Hand],
  sleeping: ['plain', Moon],
  paused: ['warn', Pause],
  draining: ['warn', Pause],
  done: ['good', CircleCheck],
  completed: ['good', CircleCheck],
  passed: ['good', CircleCheck],
  online: ['good', Radio],
  attached: ['accent', SquareTerminal],
  sandboxed: ['good', ShieldCheck],
  failed: ['bad', CircleX],
  offline: ['bad', Unplug],
  open: ['accent', GitPullRequestArrow],
  unfinished: ['warn', CircleDashed],
  revising: ['busy', CirclePlay],
  landing: ['busy', GitMerge],
  landed: ['good', GitMerge],
  not_landed: ['bad', CircleX],
  discarded: ['plain', Ban],
  cancelled: ['plain', Ban],
  revoked: ['plain', Ban],
} satisfies Record<string, [Tone, LucideIcon]>;

export type State = keyof typeof LOOKS;

export const toneOf = (state: State): Tone => LOOKS[state][0];

export function StateIcon({ state }: { state: State }) {
  const [tone, Icon] = LOOKS[state];
  return <Icon data-tone={tone} className="toned" />;
}

export const Badge = ({ state }: { state: State }) => (
  <span className="badge" data-tone={toneOf(state)}>
    <StateIcon state={state} />
    {inWords(state)}
  </span>
);
