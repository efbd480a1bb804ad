// What Bifrost needs of the operating system.
import { release } from 'node:os';

export interface System {
  platform: string;
  /** The kernel's version. */
  release: string;
  /** Unset on a Linux with another C library, such as Alpine. */
  glibc?: string;
}

/** Locks, process groups and signals are what keep a job safe, and Windows has none of the same kind. */
export function refuseWindows(): void {
  if (process.platform !== 'win32') return;
  throw new Error('A plane or a runner cannot run on Windows itself. Run wsl --install, and install Bifrost in WSL.');
}

export function thisSystem(): System {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return { platform: process.platform, release: release(), glibc: header.glibcVersionRuntime };
}

const isBefore = (version: string, oldest: string) => version.localeCompare(oldest, 'en', { numeric: true }) < 0;

const DARWIN_OF_MACOS_13_5 = '22.6';

export const WORKERD_FIX = 'Upgrade the system, or keep only a runner here and put the plane elsewhere: bifrost deploy';

/** Why workerd, which a local plane runs on, is not meant for this system. */
export function workerdFault({ platform, release, glibc }: System): string | undefined {
  if (platform === 'darwin' && isBefore(release, DARWIN_OF_MACOS_13_5)) {
    return 'A local plane needs macOS 13.5 or later, and this one is older.';
  }
  if (platform === 'linux' && isBefore(glibc ?? '0', '2.35')) {
    return `A local plane needs glibc 2.35 or later, as in Ubuntu 22.04 or Debian 12, and this system has ${glibc ?? 'none'}.`;
  }
}
