import { isDeepStrictEqual } from 'node:util'
import {
  type Context,
  type InstalledPlugin,
  type InstalledPlugins,
  type JsonObject,
  messageOf,
  type PluginOffer,
  searchEntries,
  UsageError,
} from '#sdk'
import { oneLine, permissionKeys } from '#sdk/shared'
import { labelsForStdout, note, onStopSignal, print } from '#sdk/front-end'
import { defineMessages, translate } from '#sdk/shared/labels'
import { askConsent, describeCollection, describeOffer, describePermissions } from './consent-prompt.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { parseOptions, undeclared } from './plugin-options.ts'
import { withKernel } from './with-kernel.ts'
import { atTerminal } from './ask-line.ts'

const t = defineMessages({
  partly: 'partly running',
  starting: 'starting',
  active: 'active',
  pending: 'pending',
  failed: 'failed',
  off: 'off',
  installed: 'Installed',
  'needs-consent': 'needs-consent',
})

function withPlugins<Result>(safeMode: boolean, work: (plugins: InstalledPlugins) => Result): Promise<Awaited<Result>> {
  return withKernel({ flags: { unattended: true, safeMode } }, async (ctx): Promise<Awaited<Result>> => {
    const plugins = ctx.get('installedPlugins')
    if (!plugins) throw new UsageError('The installed-plugins row is off or cannot start. Run bridle doctor.')
    if (plugins.safeMode()?.after) warnOfPlugins(ctx)
    return await work(plugins)
  })
}

function describeStatus({ status }: InstalledPlugin): string {
  if (status.state === 'active' && status.unsupported) return t('partly')
  return 'detail' in status && status.detail ? `${t(status.state)}: ${translate(status.detail)}` : t(status.state)
}

/** Says which of the installed plugins a run has to do without. */
export function warnOfPlugins(ctx: Context): void {
  const plugins = ctx.get('installedPlugins')
  const safeMode = plugins?.safeMode()
  if (safeMode?.after) note(`Warning: Bridle died while it loaded the plugin ${safeMode.after}, which is now disabled.`)
  if (safeMode) note('Warning: in safe mode, no installed plugin is loaded.')
  for (const plugin of plugins?.list() ?? []) {
    if (!['active', 'off'].includes(plugin.status.state))
      note(`Warning: plugin ${plugin.id}: ${describeStatus(plugin)}`)
  }
}

interface AddOptions {
  yes?: boolean
  trust?: boolean
  set?: string[]
}

function stopSignal(): AbortSignal {
  const stopped = new AbortController()
  onStopSignal(() => stopped.abort())
  return stopped.signal
}

async function agrees(offer: PluginOffer, { yes, trust = false }: AddOptions, signal: AbortSignal): Promise<boolean> {
  const lacksTrust = offer.replaces.length > 0 && !trust
  if (yes || lacksTrust || !atTerminal()) note(describeOffer(offer, trust || lacksTrust))
  if (lacksTrust) throw new UsageError('Nothing was installed. If you trust its author, pass --trust.')
  if (!yes && !atTerminal()) throw new UsageError('Nothing was installed. To agree to this, pass --yes.')
  return yes === true || askConsent(offer, trust, signal)
}

async function install(
  plugins: InstalledPlugins,
  source: string,
  options: AddOptions & { isUpdate?: boolean },
  signal: AbortSignal,
): Promise<ExitCode> {
  const { trust = false, set: pairs = [], isUpdate } = options
  const given = parseOptions(pairs)
  const staged = await plugins.stage(source, signal)
  const { id, offer } = staged
  try {
    if ((!isUpdate || offer.needsConsent || trust) && !(await agrees(offer, options, signal))) {
      note('Nothing was installed.')
      return EXIT.failed
    }
    const { config, configSchema } = await plugins.install(
      staged,
      { trusted: trust, reloadOnSave: offer.reloadOnSave },
      given,
    )
    // Its schema is known only now.
    const typed = parseOptions(pairs, configSchema)
    if (!isDeepStrictEqual(typed, given)) await plugins.change(id, { config: { ...config, ...typed } })
    warnOfUndeclared(plugins.get(id), typed)
    return report(plugins.get(id))
  } finally {
    await staged.discard()
  }
}

export function add(source: string, options: AddOptions): Promise<ExitCode> {
  return withPlugins(false, (plugins) => install(plugins, source, options, stopSignal()))
}

/** Of several, one that fails does not keep the others from their update. */
export function update(name: string | undefined, options: AddOptions): Promise<ExitCode> {
  if (options.trust && name === undefined) throw new UsageError('With --trust, name the plugin.')
  return withPlugins(false, async (plugins) => {
    const signal = stopSignal()
    const one = ({ source }: InstalledPlugin): Promise<ExitCode> =>
      install(plugins, source, { ...options, isUpdate: true }, signal)
    if (name !== undefined) return one(plugins.get(name))
    let code: ExitCode = EXIT.done
    for (const plugin of plugins.list().filter(({ enabled }) => enabled)) {
      if (signal.aborted) return EXIT.failed
      try {
        if (plugin.place === 'kernel') note(`${plugin.id} is trusted, so it is updated only by name, with --trust.`)
        else if ((await one(plugin)) !== EXIT.done) code = EXIT.failed
      } catch (error) {
        note(`bridle: ${messageOf(error)}`)
        code = EXIT.failed
      }
    }
    return code
  })
}

function warnOfUndeclared({ id, configSchema }: InstalledPlugin, options: JsonObject): void {
  for (const key of undeclared(options, configSchema)) note(`Warning: ${id} declares no option "${key}".`)
}

export function set(name: string, pairs: string[], { unset = [] }: { unset?: string[] }): Promise<ExitCode> {
  return withPlugins(false, async (plugins) => {
    const plugin = plugins.get(name)
    const given = parseOptions(pairs, plugin.configSchema)
    const kept = Object.entries(plugin.config).filter(([key]) => !unset.includes(key))
    if (pairs.length + unset.length > 0)
      await plugins.change(plugin.id, { config: { ...Object.fromEntries(kept), ...given } })
    warnOfUndeclared(plugin, given)
    const changed = plugins.get(name)
    print(JSON.stringify(changed.config, undefined, 2))
    if (changed.status.state !== 'failed') return EXIT.done
    note(`bridle: ${changed.id} failed to load: ${changed.status.detail}`)
    return EXIT.failed
  })
}

function switchTo(name: string, enabled: boolean): Promise<void> {
  // Switching off needs safe mode for the same reason as removing does.
  return withPlugins(!enabled, async (plugins) => {
    const { id } = plugins.get(name)
    await plugins.change(id, { enabled })
    print(`${id}  ${labelsForStdout(() => describeStatus(plugins.get(name)))}`)
  })
}
export const enable = (name: string): Promise<void> => switchTo(name, true)
export const disable = (name: string): Promise<void> => switchTo(name, false)

export function search(words: string[], { json }: { json?: boolean }): Promise<void> {
  return withPlugins(true, async (plugins) => {
    const all = await plugins.entries()
    const found = searchEntries(all, words.join(' '))
    if (json) return print(JSON.stringify(found))
    if (all.length === 0) note('No marketplace is added. Add one with: bridle plugin add SOURCE')
    else if (found.length === 0) note('No plugin here matches.')
    for (const { source, description, installed, fault } of found) {
      const mark = labelsForStdout(() => (installed ? t('installed') : translate(fault)))
      print([oneLine(source), mark && oneLine(mark)].filter(Boolean).join('  '))
      if (description) print(`  ${oneLine(description)}`)
    }
  })
}

function report(plugin: InstalledPlugin): ExitCode {
  const { id, status, place } = plugin
  print(labelsForStdout(() => translate(`Installed ${id} (${describeStatus(plugin)})`)))
  if (plugin.marketplace)
    note(`See its plugins with bridle plugin search, and install one with: bridle plugin add NAME${id}`)
  if (status.state !== 'failed') return EXIT.done
  note(`bridle: ${id} failed to load: ${status.detail}`)
  const trust = place === 'node' ? ' If it cannot run in the OS sandbox and you trust it, add it with --trust.' : ''
  note(`Mend it and add it again, or run: bridle plugin remove ${id}.${trust}`)
  return EXIT.failed
}

export function list({ json }: { json?: boolean }): Promise<void> {
  return withPlugins(false, async (plugins) => {
    const all = plugins.list()
    if (json) {
      const rows = all.map(({ id, version, source, place, enabled, status, grants, collection, marketplace }) => {
        return { id, version, source, place, enabled, status, grants, collection, marketplace }
      })
      return print(JSON.stringify(rows))
    }
    if (all.length === 0) note('No plugin is installed. Add one with: bridle plugin add SOURCE')
    for (const plugin of all) {
      const { id, version, source, place, grants, collection } = plugin
      print(
        `${id}${version ? ` ${oneLine(version)}` : ''}  ${labelsForStdout(() => describeStatus(plugin))}  ${source}`,
      )
      const rights = labelsForStdout(() =>
        place === 'kernel' ? [translate('Trusted with all your rights')] : describePermissions(permissionKeys(grants)),
      )
      for (const line of rights) print(`  - ${line}`)
      for (const line of labelsForStdout(() => (collection ? describeCollection(collection) : []))) print(`  ${line}`)
    }
  })
}

/** In safe mode, so that a plugin which breaks the kernel can still be removed. */
export function remove(name: string): Promise<void> {
  return withPlugins(true, async (plugins) => {
    await plugins.remove(name)
    note(`Removed ${name}, with its data.`)
  })
}
