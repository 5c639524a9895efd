// `npm run docs` writes these pages anew.
import { expect, test } from 'vitest';
import { configurationPage } from '../../../scripts/configuration-page.ts';
import { manualPage } from '../../../scripts/manual-page.ts';

test('the reference of the settings is what the schema says', async () => {
  await expect(configurationPage()).toMatchFileSnapshot('../../../docs/configuration.md');
});

test('the man page is what the help says', async () => {
  await expect(await manualPage()).toMatchFileSnapshot('../../../man/bogogate.1');
});
