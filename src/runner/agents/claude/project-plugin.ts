// A project's commands, skills and subagents as a plugin for one turn, without the rights that they grant themselves.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../../protocol/folders.ts';
import { realPathOrSame } from '../../files.ts';
import type { Scratch } from '../scratch.ts';

const FRONT_MATTER = /^\s*---[^\S\n]*\n(.*?)\n---[^\S\n]*(?:\n|$)/s;
/** Notably not `allowed-tools` or `hooks`. Front matter is often not valid YAML, so it is read by the line. */
const HARMLESS_FIELD =
  /^(description|when_to_use|argument-hint|arguments|model|effort|context|agent|disable-model-invocation|user-invocable|disallowed-tools|paths|background):/;
/** A list's items, its closing bracket and a comment may stand in the first column, and belong to the field above. */
const BEFORE_FIELD = /(?:\r?\n|\r)(?![\s#\]]|- )/;

function withoutGrants(name: string, file: string): string {
  const markdown = readFileSync(file, 'utf8');
  const [whole = '', frontMatter = ''] = FRONT_MATTER.exec(markdown) ?? [];
  const fields = frontMatter.split(BEFORE_FIELD).filter((field) => HARMLESS_FIELD.test(field));
  return ['---', `name: ${JSON.stringify(name)}`, ...fields, '---', markdown.slice(whole.length)].join('\n');
}

const kindOf = (path: string) => statSync(path, { throwIfNoEntry: false });

const namesIn = (folder: string, recursive = false): string[] =>
  kindOf(folder)?.isDirectory() ? readdirSync(folder, { recursive, encoding: 'utf8' }) : [];

/** A skill's name has no colon, so the command `/team:greet` goes by `/team-greet` in the plugin. */
export const promptForPlugin = (prompt: string, folder: string): string =>
  prompt.replace(/^\/[\w:-]+/, (command) =>
    existsSync(join(folder, '.claude', 'commands', `${command.replaceAll(':', '/')}.md`))
      ? command.replaceAll(':', '-')
      : command,
  );

/**
 * Returns the plugin's folder, if the project has anything to put in it. For a sandbox it follows no link out of the
 * folder, as it would copy in what the job may not read.
 */
export function projectPlugin(folder: string, scratch: Scratch, isConfined = false): string | undefined {
  const isFile = (path: string) => kindOf(path)?.isFile() && (!isConfined || isInside(realPathOrSame(path), folder));
  const own = join(folder, '.claude');
  const [commands, skills, agents] = [join(own, 'commands'), join(own, 'skills'), join(own, 'agents')];
  if (![commands, skills, agents].some((path) => existsSync(path))) return undefined;

  // A plugin's command needs the plugin's name in front, and a skill does not. So commands become skills.
  for (const file of namesIn(commands, true)) {
    if (!file.endsWith('.md') || !isFile(join(commands, file))) continue;
    const name = file.slice(0, -'.md'.length).replaceAll('/', '-');
    scratch.write(`project/skills/${name}/SKILL.md`, withoutGrants(name, join(commands, file)));
  }
  for (const skill of namesIn(skills)) {
    for (const name of namesIn(join(skills, skill))) {
      const [source, copy] = [join(skills, skill, name), `project/skills/${skill}/${name}`];
      if (name.toUpperCase() !== 'SKILL.MD') scratch.link(copy, source);
      else if (isFile(source)) scratch.write(copy, withoutGrants(skill, source));
    }
  }
  // Claude itself ignores the hooks, servers and permission mode of a plugin's subagent.
  for (const name of namesIn(agents, true)) {
    if (!isFile(join(agents, name))) continue;
    // In a plugin, a subfolder would become part of the subagent's name.
    scratch.write(`project/agents/${name.replaceAll('/', '-')}`, readFileSync(join(agents, name), 'utf8'));
  }
  scratch.write('project/.claude-plugin/plugin.json', '{"name":"project"}');
  return scratch.path('project');
}
