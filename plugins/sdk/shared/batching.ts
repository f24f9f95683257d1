interface Batch<Item> {
  push(item: Item): void
  /** Delivers what is waiting now. */
  flush(): void
  /** Forgets what is waiting. */
  drop(): void
}

/** For a batch that logs what a later event supersedes. If the log cannot be written, that event is the one to fail. */
export function atBestEffort(log: () => void): void {
  try {
    log()
  } catch {
    // Thrown from a timer, it would end the process.
  }
}

/** Gathers items and delivers them together, at most `delayMs` after the first. */
export function createBatch<Item>(delayMs: number, deliver: (items: Item[]) => void): Batch<Item> {
  let waiting: Item[] = []
  let timer: ReturnType<typeof setTimeout> | undefined

  function drop(): void {
    clearTimeout(timer)
    timer = undefined
    waiting = []
  }

  function flush(): void {
    const items = waiting
    drop()
    if (items.length > 0) deliver(items)
  }

  function push(item: Item): void {
    waiting.push(item)
    timer ??= setTimeout(flush, delayMs)
  }

  return { push, flush, drop }
}
