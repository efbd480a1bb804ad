// The Standard Webhooks scheme: https://www.standardwebhooks.com
import { randomHex } from '../secrets.ts';

const PREFIX = 'whsec_';

export const newSigningSecret = (): string => PREFIX + crypto.getRandomValues(new Uint8Array(32)).toBase64();

export const newWebhookId = (): string => `msg_${randomHex(12)}`;

export async function signedHeaders(secret: string, webhookId: string, body: string, now: number) {
  const timestamp = String(Math.floor(now / 1000));
  const keyBytes = Uint8Array.fromBase64(secret.slice(PREFIX.length));
  const key = await crypto.subtle.importKey('raw', keyBytes, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  const signature = await crypto.subtle.sign(
    'HMAC',
    key,
    new TextEncoder().encode(`${webhookId}.${timestamp}.${body}`),
  );
  return {
    'webhook-id': webhookId,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${new Uint8Array(signature).toBase64()}`,
  };
}
