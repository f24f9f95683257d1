import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { z } from 'zod'
import {
  afterMove,
  BridleError,
  type Context,
  type Finding,
  type Setup,
  SETUP_KINDS,
  type SetupItem,
  type TrustRequest,
  type Workspace,
} from '#sdk'
import { pathsOf } from '#sdk/node'
import { join } from '#sdk/node/paths'

export const name = 'setup'
export const inject = ['host', 'storage', 'workspaces', 'rpc']

const PERSONAL = '*'
/** Files change under an open page, and nothing else tells of it. */
const POLL_MS = 5000

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex')

async function findProjectFolders(workspace: Workspace): Promise<string[]> {
  const { fs, root } = workspace
  const paths = pathsOf(workspace)
  const folders = [root]
  while (paths.dirname(folders[0]!) !== folders[0]) folders.unshift(paths.dirname(folders[0]!))
  const hasGit = (folder: string): Promise<unknown> =>
    fs.resolve(paths.join(folder, '.git'), { cwd: root }).then((target) => fs.stat(target))
  const found = await Promise.all(folders.map((folder) => hasGit(folder).catch(() => undefined)))
  return folders.slice(found.findLastIndex(Boolean))
}

function findingOf({ kind, name: what, file, state, reason }: SetupItem): Finding {
  const isWorking = state === 'in-force' || state === 'on-demand' || state === 'offered'
  const detail = [`${kind} ${what} (${file}): ${state.replace('-', ' ')}.`, reason].filter(Boolean).join(' ')
  return { topic: 'Set-up', status: isWorking ? 'ok' : 'warning', detail }
}

export function apply(ctx: Context): void {
  const { host, rpc, workspaces } = ctx
  const { env } = host
  const user = env.BRIDLE_SETUP_HOME || homedir()
  /** By workspace: the hash that is trusted for each key. */
  const trusted = ctx.storage.open<Record<string, string>>('setup-trust')
  const projects = new Map<string, Promise<string[]>>()

  const setup: Setup = {
    homes: {
      user,
      claude: env.CLAUDE_CONFIG_DIR || join(user, '.claude'),
      codex: env.CODEX_HOME || join(user, '.codex'),
      cursor: join(user, '.cursor'),
      agents: join(user, '.agents'),
      dsh: env.DSH_HOME || join(user, '.dsh'),
    },
    projectFolders(workspace) {
      if (!projects.has(workspace.address)) projects.set(workspace.address, findProjectFolders(workspace))
      return projects.get(workspace.address)!
    },
    isTrusted: ({ key, text }: TrustRequest, cwd = PERSONAL) => trusted.get(cwd)?.[key] === hashOf(text),
    setTrust({ key, text }, cwd, isTrusted) {
      const { [key]: _, ...others } = trusted.get(cwd ?? PERSONAL) ?? {}
      trusted.set(cwd ?? PERSONAL, isTrusted ? { ...others, [key]: hashOf(text) } : others)
      ctx.emit('setup/changed')
    },
    async list(cwd, isThorough = true) {
      const items: SetupItem[] = []
      const workspace = cwd === undefined ? undefined : workspaces.of(cwd)
      await ctx.parallel('setup/list', workspace, (...more) => void items.push(...more), isThorough)
      const order = ({ kind, origin }: SetupItem): string =>
        `${SETUP_KINDS.indexOf(kind)} ${origin === 'project' ? '' : origin}`
      return items.toSorted((a, b) => order(a).localeCompare(order(b)) || a.file.localeCompare(b.file))
    },
  }
  ctx.provide('setup', setup)

  const Cwd = z.object({ cwd: z.string().optional() })
  rpc.state(
    'setup.items',
    Cwd,
    ({ cwd }) => setup.list(cwd),
    (refresh) => {
      const timer = setInterval(refresh, POLL_MS)
      return [() => clearInterval(timer), ctx.on('setup/changed', refresh), ctx.on('settings/changed', refresh)]
    },
  )
  rpc.state(
    'setup.open',
    Cwd.required(),
    async ({ cwd }) =>
      (await setup.list(cwd, false)).filter(({ state }) => state === 'needs-trust' || state === 'offered'),
    'setup/changed',
  )
  const Decision = Cwd.extend({ key: z.string(), text: z.string(), trusted: z.boolean() })
  rpc.method('setup.trust', Decision, async ({ cwd, trusted: isTrusted, ...request }) => {
    const item = (await setup.list(cwd)).find(({ trust }) => trust?.key === request.key && trust.text === request.text)
    if (!item) throw new BridleError('STALE', 'The file has changed since it was shown. Look at it again.')
    setup.setTrust(request, item.origin === 'project' ? cwd : undefined, isTrusted)
  })

  ctx.on('workspaces/opened', (address) => void projects.delete(address))
  // What is trusted names its files by their old place, so it is asked for again.
  ctx.on('folder/moved', (move) => {
    for (const [cwd] of trusted.entries()) if (afterMove(move, cwd) !== cwd) trusted.delete(cwd)
  })
  ctx.on('doctor/check', async (report) => {
    const { address } = await workspaces.open(process.cwd())
    for (const item of await setup.list(address)) report(findingOf(item))
  })
}
