import { chromium } from 'playwright-core';
import which from 'which';

export function launchChromium() {
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which.sync(name, { nothrow: true }));
  const executablePath = process.env.CHROMIUM_PATH ?? onPath.find(Boolean);
  if (!executablePath)
    throw new Error('No Chromium is on PATH. Install it (apt install chromium), or set CHROMIUM_PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
