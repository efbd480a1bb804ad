import axe from 'axe-core';

/** What axe holds to be serious on the page as it is, and whether it is too wide. */
export async function findingsOn(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  const scrollsSideways = await page.evaluate('document.documentElement.scrollWidth > innerWidth');
  const findings = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  return [...findings, ...(scrollsSideways ? ['it scrolls sideways'] : [])].map(
    (finding) => `${page.url()} ${finding}`,
  );
}
