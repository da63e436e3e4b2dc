/** Roughly what a Map spends on an entry, so that many short keys count too. */
const ENTRY_SIZE = 64;

/**
 * Caches a function's results, for keys of up to `budget` characters in all. Redaction meets the same names and texts
 * in every update, and caching them saves 15% of the recorder's CPU time.
 */
export function memoize<T extends string | boolean>(
  compute: (key: string) => T,
  budget: number,
): (key: string) => T {
  const results = new Map<string, T>();
  let size = 0;
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const result = compute(key);
    size += key.length + ENTRY_SIZE;
    if (size <= budget) results.set(key, result);
    else {
      // Starting afresh costs less than keeping the entries in their order of use.
      results.clear();
      size = 0;
    }
    return result;
  };
}

/** Computes once for each key, and forgets nothing. A promise is kept too, so callers at the same time share one request. */
export function cached<Input, Result>(
  keyOf: (input: Input) => string,
  compute: (input: Input) => Result,
): (input: Input) => Result {
  const results = new Map<string, Result>();
  return (input) => {
    const key = keyOf(input);
    const result = results.get(key) ?? compute(input);
    results.set(key, result);
    return result;
  };
}
