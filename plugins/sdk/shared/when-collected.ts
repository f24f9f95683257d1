/** One for the whole process. If a registry is collected while its callbacks are due, V8 calls no registry's again. */
const registry = new FinalizationRegistry<() => void>((action) => action())

/** Calls `action` with `value` some time after `target` is collected. Neither may lead to `target`. */
export function whenCollected<Value>(target: object, action: (value: Value) => void, value: Value): void {
  registry.register(target, action.bind(undefined, value))
}
