import './legend.css';
import type { Tone } from './badge.tsx';

export const Legend = ({ entries }: { entries: Record<string, Tone> }) => (
  <ul className="legend">
    {Object.entries(entries).map(([name, tone]) => (
      <li key={name}>
        <span className="mark" data-tone={tone} />
        {name}
      </li>
    ))}
  </ul>
);
