import { separatorIn } from '#sdk/node/paths'

export type Order = 'downwards' | 'upwards'

const AT_ONCE = 32

/**
 * Works on entries level by level, and on many of one level at once. On another machine each would otherwise wait
 * for the round trips of the one before.
 */
export async function byDepth<Entry extends { absolute: string }>(
  entries: Entry[],
  order: Order,
  work: (entry: Entry) => Promise<unknown>,
): Promise<void> {
  const levels = [...Map.groupBy(entries, ({ absolute }) => absolute.split(separatorIn(absolute)).length)].sort(
    ([a], [b]) => a - b,
  )
  for (const [, level] of order === 'upwards' ? levels.toReversed() : levels)
    while (level.length > 0) await Promise.all(level.splice(0, AT_ONCE).map(work))
}
