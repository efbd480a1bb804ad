export const DEFAULT_NAME = 'bifrost';

/** The command that upgrades the plane of this name. Without the name it would deploy a second plane. */
export const deployCommand = (name: string): string =>
  name === DEFAULT_NAME ? 'bifrost deploy' : `bifrost deploy --name ${name}`;

/** A workers.dev address starts with the Worker's name. A domain of the user's own does not tell it. */
export function deployCommandFor(url: string): string {
  const name = /^([^.]+)\..+\.workers\.dev$/.exec(new URL(url).hostname)?.[1];
  return name ? deployCommand(name) : 'bifrost deploy, with the --name and --url that it was deployed with';
}
