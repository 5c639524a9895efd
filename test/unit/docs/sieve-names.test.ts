import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withFolderNames } from '../../../scripts/sieve-names.ts';

const SCRIPT = '../../../config/dovecot/learn.sieve';

test('the IMAPSieve script knows the folder names that bogogate knows (`npm run docs` writes them)', async () => {
  await expect(withFolderNames(readFileSync(new URL(SCRIPT, import.meta.url), 'utf8'))).toMatchFileSnapshot(
    SCRIPT,
  );
});
