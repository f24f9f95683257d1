/**
 * A fold over a conversation, which grows at its end. It goes on from the last list that began with the same item, if
 * that list is the start of this one. The items must never change.
 */
export function createGrowingFold<Item extends object, State>(
  init: () => State,
): (items: readonly Item[], add: (state: State, item: Item) => State) => State {
  const folds = new WeakMap<Item, { items: readonly Item[]; state: State }>()
  return (items, add) => {
    const [first] = items
    if (!first) return init()
    const earlier = folds.get(first)
    const goesOn = earlier && startsWith(items, earlier.items)
    // `add` may change the state and then fail.
    folds.delete(first)
    const state = goesOn ? items.slice(earlier.items.length).reduce(add, earlier.state) : items.reduce(add, init())
    folds.set(first, { items: [...items], state })
    return state
  }
}

function startsWith<Item>(items: readonly Item[], start: readonly Item[]): boolean {
  for (let index = 0; index < start.length; index++) if (items[index] !== start[index]) return false
  return true
}
