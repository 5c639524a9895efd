// The mail of many files, in parcels of a size that is worth handing to another thread.
import { type NamedReading, readMailFiles } from './mailboxes.ts';

const PARCEL_MESSAGES = 100;

export interface Parcel {
  /** Each with the place of its file in the list. */
  readings: (NamedReading & { file: number })[];
  problems: [name: string, reason: string][];
}

export async function* parcelsOf(files: string[]): AsyncGenerator<Parcel> {
  let parcel: Parcel = { readings: [], problems: [] };
  for (const [file, path] of files.entries()) {
    for await (const { name, fingerprint, example } of readMailFiles([path], (...problem) =>
      parcel.problems.push(problem),
    )) {
      if (parcel.readings.push({ name, fingerprint, example, file }) < PARCEL_MESSAGES) continue;
      yield parcel;
      parcel = { readings: [], problems: [] };
    }
  }
  yield parcel;
}
