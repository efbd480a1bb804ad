import { Notice } from '../ui/notice.tsx';

/** For wherever this page's address is handed to another device. */
export const LoopbackNotice = () =>
  /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname) && (
    <Notice tone="warn">
      Only this machine can reach {location.host}. For other devices, deploy the plane (<code>bifrost deploy</code>) or
      start it with <code>--host</code>, and open this page at that address.
    </Notice>
  );
