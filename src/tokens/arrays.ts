// Growth for typed arrays that are filled as a stream is read.

type Numbers = Uint8Array | Uint16Array | Int32Array | Float32Array | Float64Array;

/** The array itself where it has room for `length` items, or else a copy at least twice its size. */
export function withRoom<A extends Numbers>(array: A, length: number): A {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => A)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}
