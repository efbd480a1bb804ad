// Gives tests in workerd `virtual:github`: the part of GitHub's OpenAPI description that the stand-in answers, and some
// of its example webhooks. The whole is too large to load there.
import { readFileSync } from 'node:fs';

const read = (file) => JSON.parse(readFileSync(`node_modules/@octokit/${file}`, 'utf8'));

const PATHS = /^\/user$|^\/repos\/\{owner\}\/\{repo\}($|\/(issues|pulls|commits|collaborators|actions\/jobs))/;
const EVENTS = /^(ping|issues|issue_comment|pull_request|pull_request_review(_comment)?|status|check_run|push)$/;

function excerpt() {
  const description = read('openapi/generated/api.github.com.json');
  const components = {};
  /** Keeps what it refers to, and says `nullable` as JSON Schema does. */
  const kept = (part) =>
    JSON.parse(JSON.stringify(part), (key, value) => {
      if (key === 'example') return undefined;
      if (key === '$ref') {
        const [kind, name] = value.split('/').slice(2);
        components[kind] ??= {};
        if (!(name in components[kind])) {
          components[kind][name] = null;
          components[kind][name] = kept(description.components[kind][name]);
        }
      }
      return value?.nullable === true ? { anyOf: [{ ...value, nullable: undefined }, { type: 'null' }] } : value;
    });
  const operations = Object.entries(description.paths)
    .filter(([path]) => PATHS.test(path))
    .flatMap(([path, methods]) => Object.entries(methods).map(([method, more]) => kept({ path, method, ...more })));
  const webhooks = read('webhooks-examples/api.github.com/index.json')
    .filter(({ name }) => EVENTS.test(name))
    .map(({ name, examples }) => ({ name, payload: examples[0] }));
  return { operations, components, webhooks };
}

export const githubDescription = {
  name: 'github-description',
  resolveId: (id) => (id === 'virtual:github' ? '\0github' : undefined),
  load: (id) =>
    id === '\0github' ? `export default JSON.parse(${JSON.stringify(JSON.stringify(excerpt()))})` : undefined,
};
