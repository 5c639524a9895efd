// Runs as a process of its own, since it dies of SIGBUS where the store that it is given is truncated.
// A compacting copy reads every page in use. If all are there, the free pages that the file lacks are
// added, so that the next look at it is quick.
import { truncateSync } from 'node:fs';
import { lmdb } from './lmdb.ts';
import { measure } from './soundness.ts';

const [file, scratch] = process.argv.slice(2);
const root = lmdb.open({ path: file, noSubdir: true, overlappingSync: false });

function fillUp(): void {
  const size = measure(file);
  if (size && size.actual < size.expected) truncateSync(file, size.expected);
}

void root.backup(`${scratch}/copy`, true).then(() => root.transactionSync(fillUp));
