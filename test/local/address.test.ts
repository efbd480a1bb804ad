import { expect, test } from 'vitest';
import { networkUrl } from '../../src/local/address.ts';

const interfaces = () => ({
  lo: [{ family: 'IPv4', address: '127.0.0.1', internal: true }],
  wifi: [
    { family: 'IPv6', address: 'fe80::1', internal: false },
    { family: 'IPv4', address: '192.0.2.7', internal: false },
  ],
});

test('other machines are given an outer address only when the plane listens on one', () => {
  expect(networkUrl('0.0.0.0', 'http://127.0.0.1:4003', interfaces)).toBe('http://192.0.2.7:4003');
  expect(networkUrl('127.0.0.1', 'http://127.0.0.1:4003', interfaces)).toBeUndefined();
});
