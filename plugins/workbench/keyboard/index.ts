import { z } from 'zod'
import type { Context, NoInput } from '#sdk'
import { normalizeShortcut } from '#sdk/shared/shortcuts'

export const name = 'keyboard'
export const inject = ['settings', 'rpc']

declare module '#sdk/rpc' {
  interface RpcFeeds {
    /** The user's own keys, by action id. */
    'keyboard.shortcuts'(input: NoInput): Record<string, string | null>
  }
}

const Shortcut = z
  .string()
  .transform(normalizeShortcut)
  .pipe(z.string('Write one key with Mod, Ctrl or Alt, such as Mod+Shift+P, or a function key.'))

export function apply(ctx: Context): void {
  const setting = ctx.settings.define({
    key: 'keybindings',
    schema: z.record(z.string(), Shortcut.nullable()).default({}),
  })
  ctx.rpc.state('keyboard.shortcuts', z.strictObject({}), () => setting.get(), 'settings/changed')
}
