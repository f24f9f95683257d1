import type { SessionEvent } from '#sdk'

/** A browser gives up on a link that delivers no whole message for half a minute, and asks again from its last one. */
const BATCH_CHARS = 64 * 1024

/** At least one batch, even if it is empty. An event that is too long for any travels alone. */
export function* inBatches(events: Iterable<SessionEvent>): Generator<SessionEvent[]> {
  let batch: SessionEvent[] = []
  let chars = 0
  for (const event of events) {
    const { length } = JSON.stringify(event)
    if (batch.length > 0 && chars + length > BATCH_CHARS) {
      yield batch
      batch = []
      chars = 0
    }
    batch.push(event)
    chars += length
  }
  yield batch
}
