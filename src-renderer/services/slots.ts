import { BridleError, type Context, type Disposer, rowOf } from '#sdk'
import { PlainService } from '#sdk/shared'
import type { SlotEntry, SlotName, SlotRegistry } from '#sdk/ui'

type AnyEntry = { id: string; order?: number }

const NONE: readonly never[] = []

function byOrder(a: AnyEntry, b: AnyEntry): number {
  return (a.order ?? 0) - (b.order ?? 0) || (a.id < b.id ? -1 : 1)
}

export class SlotService extends PlainService implements SlotRegistry {
  private readonly slots = new Map<SlotName, readonly AnyEntry[]>()
  private readonly plugins = new WeakMap<AnyEntry, string>()
  private readonly listeners = new Set<() => void>()

  constructor(ctx: Context) {
    super(ctx, 'slots')
  }

  add<Name extends SlotName>(slot: Name, entry: SlotEntry<Name>): Disposer {
    if (this.entries(slot).some(({ id }) => id === entry.id)) {
      throw new BridleError(
        'SLOT_TAKEN',
        `The ${slot} slot already has an entry "${entry.id}". Give this one another id.`,
      )
    }
    this.plugins.set(entry, rowOf(this.ctx).id)
    return this.ctx.effect(() => {
      this.replace(slot, [...this.entries(slot), entry].toSorted(byOrder))
      return () =>
        this.replace(
          slot,
          this.entries(slot).filter((other) => other !== entry),
        )
    })
  }

  entries<Name extends SlotName>(slot: Name): readonly SlotEntry<Name>[] {
    return (this.slots.get(slot) ?? NONE) as readonly SlotEntry<Name>[]
  }

  owners(): ReturnType<SlotRegistry['owners']> {
    return [...this.slots].flatMap(([slot, entries]) =>
      entries.map((entry) => ({ slot, id: entry.id, plugin: this.plugins.get(entry)! })),
    )
  }

  readonly subscribe = (listener: () => void): Disposer => {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  private replace(slot: SlotName, entries: readonly AnyEntry[]): void {
    this.slots.set(slot, entries)
    for (const listener of this.listeners) listener()
  }
}
