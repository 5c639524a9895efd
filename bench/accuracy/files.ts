// Puts each message in a file of its own, without other filters' verdicts, so that bogogate and
// bogofilter read the same bytes.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CorpusFile } from '../../scripts/corpus.ts';
import { corpusOf, type Sample } from '../../src/lab/corpus.ts';
import type { Label } from '../../src/message/example.ts';
import { readMessage } from '../../src/message/reader.ts';

const VERDICTS = /^x-[\w-]*(spam|bogosity|virus|scanner)[\w-]*:.*\n([ \t].*\n)*/gim;

export class MessageFiles {
  private readonly folder = mkdtempSync(join(tmpdir(), 'bogogate-accuracy-'));
  private count = 0;

  add(bytes: Buffer, label: Label): Sample {
    const name = join(this.folder, `${this.count++}.eml`);
    writeFileSync(name, bytes);
    return { ...readMessage(bytes), name, label };
  }

  corpus(files: CorpusFile[]): Sample[] {
    return corpusOf(files.map(({ path, label }) => this.add(withoutVerdicts(readFileSync(path)), label)));
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }
}

function withoutVerdicts(bytes: Buffer): Buffer {
  const text = bytes.toString('latin1').replaceAll('\r\n', '\n');
  const body = text.indexOf('\n\n') + 1;
  return Buffer.from(text.slice(0, body).replace(VERDICTS, '') + text.slice(body), 'latin1');
}
