// From one file, or standard input, to the raw bytes of its messages. Throws where the file cannot be read.
import { type Chunks, chunksOf } from './chunks.ts';
import { MboxSplitter, type Piece } from './mbox.ts';

const MESSAGE_FILE = /\.eml(?:\.(?:gz|bz2|zst))?$|(?:^|\/)(?:cur|new)\/\d+\.[^/]+$/i;

/** Whether the name is that of one message: an .eml file, or one delivered to a Maildir. */
export function isMessageFile(path: string): boolean {
  return MESSAGE_FILE.test(path);
}

async function* piecesFrom(chunks: AsyncIterable<Buffer>, splitter: MboxSplitter): AsyncGenerator<Piece> {
  for await (const chunk of chunks) {
    for (const piece of splitter.write(chunk)) yield piece;
  }
  for (const piece of splitter.end()) yield piece;
}

/** Put together, the pieces are the chunks. `From ` lines and their quoting stay as they are. */
export function split(chunks: Chunks, single: boolean): Piece[] | AsyncIterable<Piece> {
  const splitter = new MboxSplitter(single);
  return Array.isArray(chunks) ? splitter.end(chunks[0]) : piecesFrom(chunks, splitter);
}

/** The pieces of a file, unpacked. */
export function piecesOf(path: string, single = isMessageFile(path)): Piece[] | AsyncIterable<Piece> {
  return split(chunksOf(path), single);
}
