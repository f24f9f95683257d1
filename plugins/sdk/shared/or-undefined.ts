/** What `read` gives, or nothing if it throws. Only for a failure that is expected, or is reported elsewhere. */
export function orUndefined<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
