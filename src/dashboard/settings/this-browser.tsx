import './this-browser.css';
import { LogOut, QrCode } from 'lucide-react';
import { encode } from 'uqr';
import { LoopbackNotice } from '../fleet/loopback-notice.tsx';
import { client } from '../plane/client.ts';
import { access, signOut } from '../plane/sign-in.ts';
import { chooseTheme, theme } from '../shell/theme.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Card } from '../ui/card.tsx';
import { Copyable } from '../ui/copyable.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { calendarDay, clockTime } from '../ui/format.ts';
import { Segments } from '../ui/segments.tsx';

function Qr({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg className="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="The link as a QR code">
      <path d={squares.join('')} />
    </svg>
  );
}

async function showLink(): Promise<void> {
  const { url, expiresAt } = await client.sessions.link();
  showDialog(
    'Sign a phone in',
    <div className="stack">
      <LoopbackNotice />
      <p>This link signs one browser in as you, until {clockTime(expiresAt)}.</p>
      <Qr text={url} />
      <Copyable text={url} />
    </div>,
  );
}

export function ThisBrowser() {
  const current = access.use();
  const chosen = theme.use();
  if (current.state !== 'in') return null;
  const { name, role, expiresAt } = current.session;
  const themes = { system: 'System', light: 'Light', dark: 'Dark' };
  return (
    <Card
      title="This browser"
      aside={<Segments label="Theme" options={themes} value={chosen} onChange={chooseTheme} />}
    >
      <p>
        Signed in with the {role} token{name !== role && ` "${name}"`}
        {expiresAt && `, until ${calendarDay(expiresAt)}`}.
      </p>
      <div className="cluster">
        <ActionButton icon={QrCode} action={showLink}>
          Sign a phone in
        </ActionButton>
        <ActionButton icon={LogOut} action={signOut}>
          Sign out
        </ActionButton>
      </div>
    </Card>
  );
}
