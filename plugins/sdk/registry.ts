import type { Context } from '@deepseek-ai/cordis'

export type Disposer = () => void

/** The profile row that a context belongs to. */
export interface RowRef {
  id: string
  index: number
}

const ROW = Symbol.for('bridle.row')
const SCOPE = Symbol.for('bridle.scope')
const OUTSIDE_PROFILE: RowRef = { id: 'host', index: Number.MAX_SAFE_INTEGER }

export function withRow(ctx: Context, row: RowRef): Context {
  return ctx.extend({ [ROW]: row })
}

export function rowOf(ctx: Context): RowRef {
  return (Reflect.get(ctx, ROW) as RowRef | undefined) ?? OUTSIDE_PROFILE
}

/** A context whose registrations affect one agent alone. */
export function withScope(ctx: Context, agentId: string): Context {
  return ctx.extend({ [SCOPE]: agentId })
}

const scopes = new WeakMap<Context, string | null>()

/** Remembered, because it is asked of every listener and tool at every step, and a context is a chain of proxies. */
function scopeOf(ctx: Context): string | undefined {
  let scope = scopes.get(ctx)
  if (scope === undefined) scopes.set(ctx, (scope = (Reflect.get(ctx, SCOPE) as string | undefined) ?? null))
  return scope ?? undefined
}

export function appliesTo(ctx: Context, agentId: string | undefined): boolean {
  const scope = scopeOf(ctx)
  return scope === undefined || scope === agentId
}

export interface Registration<Item> {
  item: Item
  owner: Context
}

/** Something that a plugin has registered, as the inspector lists it. */
export interface Contribution {
  /** Such as `tool`, `command` or `guard`. */
  kind: string
  name?: string
  plugin: string
  /** Only this session's agent has it. */
  sessionId?: string
}

const listings = new WeakMap<Context, Set<{ owner: Context; describe(): Contribution }>>()

/** What is in the listed registries of a kernel, in the order of the rows. */
export function contributionsIn(ctx: Context): Contribution[] {
  return [...(listings.get(ctx.root) ?? [])]
    .sort((a, b) => rowOf(a.owner).index - rowOf(b.owner).index)
    .map((listing) => listing.describe())
}

/** What plugins add to a service: in the order of the profile's rows, and gone when its owner unloads. */
export class Registry<Item> {
  private entries: Registration<Item>[] = []
  private hasScoped = false
  private label?: { kind: string; nameOf?(item: Item): string | undefined }

  constructor(private readonly onChange?: () => void) {}

  /** Has the inspector list what is added. */
  listedAs(kind: string, nameOf?: (item: Item) => string | undefined): this {
    this.label = { kind, nameOf }
    return this
  }

  add(owner: Context, item: Item): Disposer {
    const entry = { item, owner }
    return owner.effect(() => {
      this.replace([...this.entries, entry].toSorted((a, b) => rowOf(a.owner).index - rowOf(b.owner).index))
      const unlist = this.list(entry)
      return () => {
        unlist?.()
        this.replace(this.entries.filter((other) => other !== entry))
      }
    })
  }

  /** Every registration, whatever its scope. */
  all(): readonly Registration<Item>[] {
    return this.entries
  }

  visibleTo(agentId?: string): Registration<Item>[] {
    return this.hasScoped ? this.entries.filter(({ owner }) => appliesTo(owner, agentId)) : this.entries.slice()
  }

  /** The registrations that some agent would see together with one made by `owner`. */
  rivalsOf(owner: Context): readonly Registration<Item>[] {
    const scope = scopeOf(owner)
    return scope === undefined ? this.entries : this.visibleTo(scope)
  }

  items(agentId?: string): Item[] {
    return this.visibleTo(agentId).map(({ item }) => item)
  }

  private list({ item, owner }: Registration<Item>): Disposer | undefined {
    if (!this.label) return undefined
    const { kind, nameOf } = this.label
    const describe = (): Contribution => ({
      kind,
      name: nameOf?.(item),
      plugin: rowOf(owner).id,
      sessionId: scopeOf(owner),
    })
    const listing = { owner, describe }
    const listed = listings.get(owner.root) ?? new Set()
    listings.set(owner.root, listed.add(listing))
    return () => void listed.delete(listing)
  }

  private replace(entries: Registration<Item>[]): void {
    this.entries = entries
    this.hasScoped = entries.some(({ owner }) => scopeOf(owner) !== undefined)
    this.onChange?.()
  }
}
