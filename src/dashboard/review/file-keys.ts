// Moving through a diff's files by keyboard.

const allFiles = () => [...document.querySelectorAll<HTMLElement>('.diff-file')];

function isInView(file: HTMLElement): boolean {
  const { top, bottom } = file.getBoundingClientRect();
  return bottom > 60 && top < innerHeight;
}

const isEntered = (file: HTMLElement) => file.contains(document.activeElement) || file.getBoundingClientRect().top < 60;

/** The one that has the focus, unless the reader has scrolled away from it. */
function currentFile(): HTMLElement | undefined {
  const inView = allFiles().filter(isInView);
  return inView.find((file) => file.contains(document.activeElement)) ?? inView.find(isEntered);
}

export function goToFile(file?: HTMLElement | null): void {
  file?.scrollIntoView();
  file?.querySelector('button')?.focus({ preventScroll: true });
}

function move(by: 1 | -1): void {
  const current = currentFile();
  goToFile(allFiles()[current ? allFiles().indexOf(current) + by : 0]);
}

export const FILE_KEYS = {
  J: () => move(1),
  K: () => move(-1),
  S: () => (currentFile() ?? allFiles().find(isInView))?.querySelector<HTMLElement>('.diff-heading input')?.click(),
};
