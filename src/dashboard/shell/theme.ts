import { createStore } from '../plane/store.ts';

export type Theme = 'system' | 'light' | 'dark';

export const theme = createStore((localStorage.getItem('theme') ?? 'system') as Theme);

export function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}

export function chooseTheme(chosen: Theme): void {
  localStorage.setItem('theme', chosen);
  theme.set(chosen);
  applyTheme();
}
