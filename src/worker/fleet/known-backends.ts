// A name that no runner has is refused while whoever typed it is still there to read why.
import { unknownBackend } from '../../protocol/backend-name.ts';
import { addedAgentsOf, BACKENDS, type Backend, isBuiltIn } from '../../protocol/backends.ts';
import type { Payload } from '../../protocol/job-request.ts';
import { problem } from '../../protocol/problem.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from './book.ts';

export type NamedBackend = [field: string, backend: Backend | undefined];

export const backendsIn = ({ backend, fallback = [] }: Partial<Payload>, field = 'payload'): NamedBackend[] => [
  [`${field}.backend`, backend],
  ...fallback.map((choice, place): NamedBackend => [`${field}.fallback[${place}].backend`, choice.backend]),
];

export function backendFaults(cycle: Cycle, named: NamedBackend[]): { field: string; message: string }[] {
  if (named.every(([, backend]) => backend === undefined || isBuiltIn(backend))) return [];
  const known = [...BACKENDS, ...addedAgentsOf(fleetOf(cycle).all.map(({ profile }) => profile))];
  return named
    .flatMap(([field, backend]) => (backend === undefined || known.includes(backend) ? [] : { field, backend }))
    .slice(0, 10)
    .map(({ field, backend }) => ({ field, message: `${field} ${unknownBackend(backend, known)}` }));
}

export function requireKnownBackends(cycle: Cycle, named: NamedBackend[]): void {
  const errors = backendFaults(cycle, named);
  if (errors.length > 0) throw problem('invalid_request', errors.map(({ message }) => message).join(' '), errors);
}
