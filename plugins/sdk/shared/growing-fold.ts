/** `variant` is whatever else the state depends on. */
type Fold<Item, State> = (
  items: readonly Item[],
  init: () => State,
  add: (state: State, item: Item) => State,
  variant?: string,
) => State

/**
 * A fold over a conversation, which grows at its end. It goes on from the last list that began with the same item, if
 * that list is the start of this one. The items must never change.
 */
export function createGrowingFold<Item extends object, State>(): Fold<Item, State> {
  const folds = new WeakMap<Item, { items: readonly Item[]; variant?: string; state: State }>()
  return (items, init, add, variant) => {
    const [first] = items
    if (!first) return init()
    const earlier = folds.get(first)
    const goesOn = earlier && earlier.variant === variant && startsWith(items, earlier.items)
    // `add` may change the state and then fail.
    folds.delete(first)
    const state = goesOn ? items.slice(earlier.items.length).reduce(add, earlier.state) : items.reduce(add, init())
    folds.set(first, { items: [...items], variant, state })
    return state
  }
}

function startsWith<Item>(items: readonly Item[], start: readonly Item[]): boolean {
  for (let index = 0; index < start.length; index++) if (items[index] !== start[index]) return false
  return true
}
