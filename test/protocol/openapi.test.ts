import { readFileSync } from 'node:fs';
import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { referencePage } from '../../scripts/reference-page.ts';
import { FEATURES } from '../../src/worker/features.ts';
import { describeApi, routesOf } from '../../src/worker/http/app.ts';

const document = JSON.parse(JSON.stringify(describeApi(FEATURES)));
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ route: `${method} ${path}`, ...operation })),
);

test('the document is valid OpenAPI 3.1, and each of its references leads somewhere', async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  expect(
    validator.resolveRefs().paths['/health'].get.responses[200].content['application/json'].schema.required,
  ).toContain('online');
});

test('it has every public route, each under an operation id of its own', () => {
  const declared = routesOf(FEATURES)
    .filter(({ spec }) => !spec.internal)
    .flatMap(({ spec }) => spec.paths.map((path) => `${spec.method} ${path}`));
  expect(operations.map(({ route }) => route).sort()).toEqual(declared.sort());
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(declared.length);
  expect(document.paths['/api/remote-jobs/{id}/log'].get.operationId).toBe('getRemoteJobsByIdLog');
});

test('its schemas have names, and say what is required and allowed', () => {
  const { schemas } = document.components;
  expect(Object.keys(schemas).filter((name) => !/^[A-Z][a-zA-Z]+$/.test(name))).toEqual([]);
  expect(schemas.JobRequest).toMatchObject({
    required: ['type', 'payload'],
    additionalProperties: false,
    properties: {
      type: { enum: ['session', 'research', 'autopilot', 'workflow', 'clara'] },
      payload: { $ref: '#/components/schemas/Payload' },
    },
  });
  expect(schemas.Job.additionalProperties).toBeUndefined();
});

test('docs/api-reference.md is current: `npm run docs:api` writes it again', () => {
  expect(readFileSync('docs/api-reference.md', 'utf8')).toBe(referencePage(document));
});
