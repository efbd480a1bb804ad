import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Private files that last as long as a turn. A turn that needs none costs nothing. */
export class Scratch {
  readonly #parent: string;
  #folder?: string;

  constructor(parent: string) {
    this.#parent = parent;
  }

  path(name: string): string {
    mkdirSync(this.#parent, { recursive: true, mode: 0o700 });
    this.#folder ??= mkdtempSync(join(this.#parent, 'turn-'));
    const path = join(this.#folder, name);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  write(name: string, content: string): string {
    const path = this.path(name);
    writeFileSync(path, content);
    return path;
  }

  link(name: string, target: string): void {
    symlinkSync(target, this.path(name));
  }

  remove(): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }
}
