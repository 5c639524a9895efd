// From one file, or standard input, to the raw bytes of its messages. Throws where the file cannot be read.
import { chunksOf } from './chunks.ts';
import { MboxSplitter, type Piece } from './mbox.ts';

const MESSAGE_FILE = /\.eml(?:\.(?:gz|bz2|zst))?$|(?:^|\/)(?:cur|new)\/\d+\.[^/]+$/i;

/** Whether the name is that of one message: an .eml file, or one delivered to a Maildir. */
export function isMessageFile(path: string): boolean {
  return MESSAGE_FILE.test(path);
}

/** Put together, the pieces are the chunks. `From ` lines and their quoting stay as they are. */
export async function* split(chunks: AsyncIterable<Buffer>, single: boolean): AsyncGenerator<Piece> {
  const splitter = new MboxSplitter(single);
  for await (const chunk of chunks) {
    for (const piece of splitter.write(chunk)) yield piece;
  }
  for (const piece of splitter.end()) yield piece;
}

/** The pieces of a file, unpacked. */
export function piecesOf(path: string, single = isMessageFile(path)): AsyncGenerator<Piece> {
  return split(chunksOf(path), single);
}
