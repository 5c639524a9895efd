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
/** A header line with its continuation lines. */
const FIELD = /[^\n]*\n(?:[ \t][^\n]*\n)*/g;
const KEPT_WHEN_CUT = /^(from|subject|mime-version|content-type|content-transfer-encoding):/i;

export class MessageFiles {
  readonly folder = mkdtempSync(join(tmpdir(), 'bogogate-accuracy-'));
  private count = 0;

  add(bytes: Buffer, label: Label): Sample {
    const name = join(this.folder, `${this.count++}.eml`);
    writeFileSync(name, bytes);
    return { ...readMessage(bytes), name, label };
  }

  corpus(files: CorpusFile[]): Sample[] {
    return corpusOf(files.map(({ path, label }) => this.add(withoutVerdicts(readFileSync(path)), label)));
  }

  /** A copy with only From, Subject and the MIME fields, since the others would give its corpus away. */
  cut({ name, label }: Sample): Sample {
    const kept = (field: string): string => (KEPT_WHEN_CUT.test(field) ? field : '');
    return this.add(
      withHeader(readFileSync(name), (header) => header.replace(FIELD, kept)),
      label,
    );
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }
}

function withoutVerdicts(bytes: Buffer): Buffer {
  return withHeader(bytes, (header) => header.replace(VERDICTS, ''));
}

function withHeader(bytes: Buffer, change: (header: string) => string): Buffer {
  const text = bytes.toString('latin1').replaceAll('\r\n', '\n');
  const body = text.indexOf('\n\n') + 1;
  return Buffer.from(change(text.slice(0, body)) + text.slice(body), 'latin1');
}
