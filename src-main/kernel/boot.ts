import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Context } from '@deepseek-ai/cordis'
import { BridleError, type Desktop, type Host, rowOf } from '#sdk'
import { dropEffectStacks, orderListeners } from '#sdk/shared'
import manifest from '../../package.json'
import { rememberLookups } from './cordis-lookups.ts'
import { logToFile } from './log-file.ts'
import { MountedRows } from './mounted-rows.ts'
import { PENDING_RESTORE, prepareHome } from './places.ts'
import { loadRows, type ProfileSources } from './profile.ts'

export interface BootOptions extends Omit<ProfileSources, 'home'> {
  resources: string
  env: Host['env']
  flags?: Host['flags']
  desktop?: Desktop
  /** The kernel asks to be stopped and booted again. */
  onRestart?(): void
}

export interface Kernel {
  ctx: Context
  stop(): Promise<void>
}

async function noDesktop(): Promise<never> {
  throw new BridleError('NO_DESKTOP', 'Only the desktop app can do this.')
}

const HEADLESS: Desktop = {
  kind: 'headless',
  pickFolder: async () => undefined,
  resolveProxy: async () => undefined,
  locale: async () => new Intl.DateTimeFormat().resolvedOptions().locale,
  setWork() {},
  setStandby() {},
  startsAtLogin: async () => undefined,
  setStartAtLogin: noDesktop,
  notify() {},
  trash: noDesktop,
  reveal: noDesktop,
}

export async function boot(options: BootOptions): Promise<Kernel> {
  const { resources, env, desktop = HEADLESS } = options
  const flags = { ...options.flags, ...(env.BRIDLE_SAFE_MODE === '1' && { safeMode: true }) }
  const home = prepareHome(env)
  const restoring = (): Promise<typeof import('../home/restore.ts')> => import('../home/restore.ts')
  const restored = existsSync(join(home, PENDING_RESTORE)) ? (await restoring()).finishRestore(home) : undefined
  const ctx = new Context()
  const rows = new MountedRows(
    ctx,
    loadRows({ ...options, home }).filter((row) => !row.disabled),
  )

  rememberLookups(ctx)
  dropEffectStacks()
  orderListeners(ctx, (owner) => rowOf(owner).index)
  logToFile(ctx, home)
  ctx.provide('desktop', desktop)
  ctx.provide('host', {
    version: manifest.version,
    profile: options.profile,
    home,
    resources,
    env,
    flags,
    plugins: () => rows.statuses(),
    configs: () => rows.configs(),
    configure: (id, overrides) => rows.configure(id, overrides),
    setAside: (ids) => rows.setAside(ids),
    events: async () => (await import('./event-definitions.ts')).EVENT_DEFINITIONS,
    settled: () => rows.settled(),
    backUp: async (file) => (await import('../home/back-up.ts')).backUp(home, file),
    async restore(file) {
      await (await restoring()).prepareRestore(home, file)
      // After the answer has gone out.
      setTimeout(() => options.onRestart?.())
    },
    restored,
  } satisfies Host)

  try {
    await rows.mountBuiltIns()
    await ctx.serial('kernel/extend')
    await rows.loadPathRows()
    rows.check()
    await ctx.serial('kernel/ready')
  } catch (error) {
    await rows.stop()
    throw error
  }
  return { ctx, stop: () => rows.stop() }
}
