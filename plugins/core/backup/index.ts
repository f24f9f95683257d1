import { mkdirSync, rmSync } from 'node:fs'
import { basename } from 'node:path'
import { z } from 'zod'
import { type BackupReport, type Context, messageOf, type NoInput, type RestoreOutcome } from '#sdk'
import { type BackupFile, BACKUPS_FOLDER, backupsIn, stampOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { createNotifier } from '#sdk/shared'
import { homeIdOf } from './home-id.ts'

export const name = 'backup'
export const inject = ['fs', 'host', 'resident', 'rpc', 'settings', 'storage']
export const Config = z
  .object({
    checkMinutes: z
      .number()
      .positive()
      .max(1440)
      .default(10)
      .meta({ title: 'Minutes between checks whether one is due' }),
  })
  .meta({ title: 'Backups' })

const DAY_MS = 86_400_000
const PERIODS = { day: DAY_MS, week: 7 * DAY_MS, never: Infinity }
/** A backup that failed, as on a full disk, is not tried again at every check. */
const RETRY_MS = DAY_MS / 4

const Setting = z
  .strictObject({
    every: z.enum(['day', 'week', 'never']).default('week'),
    keep: z.int().min(1).max(1000).default(3),
    folder: z.string().trim().min(1).optional(),
  })
  .prefault({})

export interface BackupStatus extends Omit<z.infer<typeof Setting>, 'folder'> {
  folder: string
  backups: BackupFile[]
}

/** What every window has to hear of. */
export interface DataNews {
  /** A full disk, a damaged database, or a scheduled backup that failed. */
  fault?: string
  /** The latest scheduled backup, if it left something out, until the user has seen it. */
  incomplete?: BackupReport
  /** The latest restore, until the user has seen it. */
  restore?: RestoreOutcome
  /** Differs after each restore, when all that a window holds is out of date. */
  generation: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'backups.create'(input: NoInput): BackupReport
    /** Answers once the backup is verified. The kernel then restarts. */
    'backups.restore'(input: { file: string }): void
    'backups.dismiss'(input: NoInput): void
  }
  interface RpcFeeds {
    'backups.status'(input: NoInput): BackupStatus
    'backups.news'(input: NoInput): DataNews
  }
}

export function apply(ctx: Context, { checkMinutes }: z.infer<typeof Config>): void {
  const { fs, host, rpc } = ctx
  const setting = ctx.settings.define({ key: 'backup', schema: Setting })
  const realPath = async (path: string): Promise<string> => (await fs.resolve(path, { cwd: host.home })).targetKey
  const store = ctx.storage.open<string>('backup')
  if (host.restored?.state === 'restored') store.set('generation', crypto.randomUUID())
  let news: DataNews = { restore: host.restored, generation: store.get('generation') ?? '' }

  const changes = createNotifier()

  function tell(latest: Partial<DataNews>): void {
    news = { ...news, ...latest }
    changes.notify()
  }

  async function status(): Promise<BackupStatus> {
    const { folder: chosen, ...schedule } = setting.get()
    const folder = await realPath(chosen ?? BACKUPS_FOLDER)
    const folders = new Set([folder, join(host.home, BACKUPS_FOLDER)])
    return { ...schedule, folder, backups: [...folders].flatMap(backupsIn).sort((a, b) => b.time - a.time) }
  }

  async function create(prefix: string): Promise<BackupReport> {
    const { folder } = await status()
    mkdirSync(folder, { recursive: true })
    return host.backUp(join(folder, `${prefix}${stampOf(new Date())}.tar.gz`)).finally(() => tell({}))
  }

  let notBefore = 0
  async function keepSchedule(): Promise<void> {
    const { every, keep, folder } = await status()
    const prefix = `bridle-scheduled-${homeIdOf(host.home)}-`
    const scheduled = (): BackupFile[] => backupsIn(folder).filter(({ file }) => basename(file).startsWith(prefix))
    // One from the future was made under a wrong clock, and must not put off all the others.
    const age = Math.abs(Date.now() - (scheduled()[0]?.time ?? 0))
    if (age < PERIODS[every] || Date.now() < notBefore) return
    notBefore = Date.now() + RETRY_MS
    const made = await create(prefix)
    for (const { file } of scheduled()
      .filter((each) => each.file !== made.file)
      .slice(keep - 1))
      rmSync(file, { force: true })
    tell({ incomplete: made.notes.length > 0 ? made : undefined })
  }
  if (ctx.resident.held) {
    const check = (): void => void keepSchedule().catch((error: unknown) => tell({ fault: messageOf(error) }))
    const timer = setInterval(check, checkMinutes * 60_000).unref()
    ctx.effect(() => () => clearInterval(timer))
  }
  ctx.on('database/fault', ({ message }) => tell({ fault: message }))

  const nothing = z.strictObject({})
  rpc.state('backups.status', nothing, status, changes.subscribe, 'settings/changed')
  rpc.state('backups.news', nothing, () => news, changes.subscribe)
  rpc.method('backups.create', nothing, () => create(`bridle-${homeIdOf(host.home)}-`))
  rpc.method('backups.restore', z.object({ file: z.string().trim().min(1) }), async ({ file }) =>
    host.restore(await realPath(file)),
  )
  rpc.method('backups.dismiss', nothing, () => tell({ fault: undefined, incomplete: undefined, restore: undefined }))
}
