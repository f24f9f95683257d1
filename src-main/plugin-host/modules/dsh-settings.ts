import type { Context } from '#sdk'

export function settingsNamespace(name: string): string {
  return name
}

interface Hooks {
  validate?(value: unknown): void
  setSource(source: () => unknown): void
  onChange(): void
}

interface Section {
  get(): unknown
  watch(watcher: () => void): unknown
}

/** Has the plugin read its options from its settings, if it may keep any. */
export function installSettingsSection(ctx: Context, name: string, schema: unknown, base: unknown, hooks: Hooks): void {
  ctx.inject(['settings'], (inner) => {
    const settings = inner.settings as unknown as { register?(...args: unknown[]): Section }
    // A trusted plugin finds Bridle's own service under this name, and keeps to its options.
    if (!settings.register) return
    const section = settings.register(name, schema, { base, validate: hooks.validate?.bind(hooks) })
    hooks.setSource(() => section.get())
    section.watch(() => hooks.onChange())
    hooks.onChange()
  })
}
