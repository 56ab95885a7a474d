/** The getters of a `streamText` result through which all of its others read. */
const getters = [
  "stream",
  "fullStream",
  "textStream",
  "partialOutputStream",
  "experimental_partialOutputStream",
  "elementStream",
];

/**
 * Tells when the last reader has left, or with a cause when the stream broke. The SDK keeps a copy
 * of the stream for later readers, so a cancelled one never reaches the model by itself. `drained` is awaited
 * when a reader comes to the end.
 */
export function whenAbandoned<T extends object>(
  result: T,
  tell: (error?: { cause: unknown }) => void,
  drained: () => Promise<void>,
): T {
  let readers = 0;
  let inside = false;
  const left = () => {
    readers--;
    // Code that breaks out of a loop and then awaits `result.text` is still reading.
    setImmediate(() => readers === 0 && tell());
  };
  for (const name of getters.filter((it) => it in result)) {
    const get = () => {
      const read = () => Reflect.get(Object.getPrototypeOf(result), name, result) as ReadableStream;
      if (inside) return read();
      inside = true;
      try {
        const stream = watch(read(), left, (cause) => tell({ cause }), drained);
        readers++;
        return stream;
      } finally {
        inside = false;
      }
    };
    Object.defineProperty(result, name, { get, configurable: true });
  }
  return result;
}

function watch(
  stream: ReadableStream,
  left: () => void,
  broke: (error: unknown) => void,
  drained: () => Promise<void>,
): ReadableStream {
  const reader = stream.getReader();
  const source: UnderlyingDefaultSource = {
    pull: (controller) =>
      reader.read().then(
        (next) => (next.done ? drained().then(() => controller.close()) : controller.enqueue(next.value)),
        (error) => {
          broke(error);
          throw error;
        },
      ),
    cancel(reason) {
      left();
      // One branch of a tee settles its cancellation only once the other is cancelled too.
      reader.cancel(reason).catch(() => {});
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
