// A proxy on loopback that ends TLS in front of a plane, with a certificate of its own making.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { execa } from 'execa';

export async function startTlsProxy(planeUrl: string, folder: string) {
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  await execa`openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1
    -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${certificate}`;
  const openSockets = new Map<object, string>();
  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (outer) => {
    const inner = connect(Number(new URL(planeUrl).port), '127.0.0.1');
    let path: string;
    outer.on('data', (data) => (path = /^GET ([^\s?]+)/.exec(data.toString())?.[1] ?? path));
    inner.on('data', (data) => data.toString().startsWith('HTTP/1.1 101') && openSockets.set(outer, path));
    pipeline(outer, inner, outer, () => openSockets.delete(outer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `https://127.0.0.1:${server.address().port}`,
    /** The file that NODE_EXTRA_CA_CERTS names. */
    certificate,
    /** The paths of the WebSockets that the plane has accepted, and that are still open. */
    socketPaths: () => [...openSockets.values()],
    close: () => void server.close(),
  };
}
