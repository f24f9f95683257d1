/**
 * Remembers what was read until the event loop goes on. A step asks for the same setting or record many times in one
 * such burst, and no news of another process's change can arrive within it.
 */
export class BurstMemory<Value> {
  private readonly known = new Map<string, Value>()

  recall(key: string, read: () => Value): Value {
    if (this.known.has(key)) return this.known.get(key)!
    const value = read()
    if (this.known.size === 0) process.nextTick(this.forget)
    this.known.set(key, value)
    return value
  }

  readonly forget = (): void => this.known.clear()
}
