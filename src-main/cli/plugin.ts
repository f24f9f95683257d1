import { type Context, type InstalledPlugin, type InstalledPlugins, UsageError } from '#sdk'
import { permissionKeys } from '#sdk/shared'
import { labelsForStdout, note, onStopSignal, print } from '#sdk/front-end'
import { defineMessages, translate } from '#sdk/shared/labels'
import { askConsent, describeOffer, describePermissions } from './consent-prompt.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { withKernel } from './with-kernel.ts'
import { atTerminal } from './ask-line.ts'

const t = defineMessages({
  partly: 'partly running',
  starting: 'starting',
  active: 'active',
  pending: 'pending',
  failed: 'failed',
  off: 'off',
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

export function add(source: string, { yes, trust = false }: { yes?: boolean; trust?: boolean }): Promise<ExitCode> {
  return withPlugins(false, async (plugins) => {
    const stopped = new AbortController()
    onStopSignal(() => stopped.abort())
    const staged = await plugins.stage(source, stopped.signal)
    const { offer } = staged
    try {
      const lacksTrust = offer.replaces.length > 0 && !trust
      if (yes || lacksTrust || !atTerminal()) note(describeOffer(offer, trust || lacksTrust))
      if (lacksTrust) throw new UsageError('Nothing was installed. If you trust its author, pass --trust.')
      if (!yes && !atTerminal()) throw new UsageError('Nothing was installed. To agree to this, pass --yes.')
      if (!yes && !(await askConsent(offer, trust, stopped.signal))) {
        note('Nothing was installed.')
        return EXIT.failed
      }
      return report(await plugins.install(staged, { trusted: trust, reloadOnSave: offer.reloadOnSave }))
    } finally {
      await staged.discard()
    }
  })
}

function report(plugin: InstalledPlugin): ExitCode {
  const { id, status, place } = plugin
  print(labelsForStdout(() => translate(`Installed ${id} (${describeStatus(plugin)})`)))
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
      const rows = all.map(({ id, version, source, place, enabled, status, grants }) => {
        return { id, version, source, place, enabled, status, grants }
      })
      return print(JSON.stringify(rows))
    }
    if (all.length === 0) note('No plugin is installed. Add one with: bridle plugin add SOURCE')
    for (const plugin of all) {
      const { id, version, source, place, grants } = plugin
      print(`${id}${version ? ` ${version}` : ''}  ${labelsForStdout(() => describeStatus(plugin))}  ${source}`)
      const rights = labelsForStdout(() =>
        place === 'kernel' ? [translate('Trusted with all your rights')] : describePermissions(permissionKeys(grants)),
      )
      for (const line of rights) print(`  - ${line}`)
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
