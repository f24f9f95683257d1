import {
  type Agent,
  type AttachedItem,
  BridleError,
  type Context,
  createPluginMessage,
  type Message,
  messageOf,
  type Projection,
  splitAddress,
  type TextBlock,
  UNATTACHED_FOLDERS,
  type Workspace,
} from '#sdk'
import { type Attached, ensureCopy, folderOf, pathOf, removeCopies } from './copies.ts'
import { withoutSecrets } from './masking.ts'

export const name = 'attached-files'
export const inject = ['attachments', 'sessionPersistence', 'sessionProjections', 'systemPrompt', 'workspaces']

interface AttachedFilesState {
  files: Attached[]
  /** How many of them came before the latest summary, which may have dropped their paths. */
  summarised: number
}

declare module '#sdk/session' {
  interface ProjectionStates {
    attachedFiles: AttachedFilesState
  }
}

const attachedFiles: Projection<'attachedFiles'> = {
  key: 'attachedFiles',
  onCopy: 'keep',
  init: () => ({ files: [], summarised: 0 }),
  apply(state, { type, data }) {
    if (type === 'context/replace' && data.report?.kind === 'summary' && state.summarised < state.files.length)
      return { ...state, summarised: state.files.length }
    const added = type === 'user/message' ? attachedTo(data.message) : []
    return added.length > 0 ? { ...state, files: [...state.files, ...added] } : state
  },
}

function attachedTo({ content }: Message): Attached[] {
  return content.flatMap((block) =>
    block.type === 'text' && block.stored ? [{ ...block.stored, name: block.fileName ?? '' }] : [],
  )
}

function blockOf({ name: fileName, ...stored }: Attached): TextBlock {
  const { path, size, files } = stored
  const what = files === undefined ? 'file' : `folder (${files} files, without ${UNATTACHED_FOLDERS.join(' or ')})`
  const text = `<attachment path="${path}" bytes="${size}">The user attached this ${what}. Read or search it with your tools. It is a read-only copy: save any changed version in the workspace.</attachment>`
  return { type: 'text', text, fileName, stored }
}

/** Another machine names its home only once it has been reached. */
async function reached(workspace: Workspace): Promise<Workspace> {
  if (workspace.origin) await workspace.fs.resolve('/', { cwd: '/' })
  return workspace
}

export function apply(ctx: Context): void {
  const { attachments, sessionPersistence, sessionProjections, systemPrompt, workspaces } = ctx
  sessionProjections.register(attachedFiles)
  const stateOf = ({ session }: Agent): AttachedFilesState => sessionProjections.stateOf(session, 'attachedFiles')

  async function store(agent: Agent, item: AttachedItem): Promise<TextBlock> {
    const isFile = 'bytes' in item
    const bytes = isFile ? item.bytes : (await import('./folder-archive.ts')).pack(item.entries)
    const size = isFile ? bytes.length : item.entries.reduce((sum, entry) => sum + entry.bytes.length, 0)
    const id = attachments.saveFile(agent.id, bytes)
    const attached = { id, name: item.name, size, ...(!isFile && { files: item.entries.length }) }
    await ensureCopy(agent.workspace, attached, () => bytes).catch((error: unknown) => {
      throw new BridleError('ATTACHMENT_FAILED', `${item.name} could not be attached. ${messageOf(error)}`)
    })
    return blockOf({ ...attached, path: pathOf(agent.workspace, attached) })
  }

  function original(id: string): Uint8Array {
    const bytes = attachments.read(id)
    if (!bytes) throw new BridleError('NOT_FOUND', 'The attachment is no longer stored.')
    return bytes
  }

  ctx.provide('attachedFiles', {
    async store(agent, items) {
      await reached(agent.workspace)
      const blocks: TextBlock[] = []
      for (const item of await withoutSecrets(agent, items)) blocks.push(await store(agent, item))
      return blocks
    },
  })

  // A subagent reads what its parent was given.
  function lentTo(agent: Agent): string[] {
    const parent = ctx.bail('permissions/holder', agent)
    return [...stateOf(agent).files.map(({ id }) => folderOf(agent.workspace, id)), ...(parent ? lentTo(parent) : [])]
  }
  ctx.inject(['permissions'], (scope) => void scope.effect(() => scope.permissions.lend(lentTo)))

  // The copies are in no backup or export, and anyone may have cleared them away.
  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const faults: string[] = []
    for (const file of [...(step === 1 ? stateOf(agent).files : []), ...decision.messages.flatMap(attachedTo)]) {
      await reached(agent.workspace)
        .then((workspace) => ensureCopy(workspace, file, () => original(file.id)))
        .catch((error: unknown) => faults.push(`${file.name} could not be attached. ${messageOf(error)}`))
    }
    if (faults.length === 0) return decision
    return { ...decision, messages: [createPluginMessage(name, faults.join('\n')), ...decision.messages] }
  })

  systemPrompt.context({
    name,
    order: 50,
    text({ agent }) {
      const { files, summarised } = stateOf(agent)
      const unknown = files.filter((file, index) => index < summarised || file.path !== pathOf(agent.workspace, file))
      const paths = new Set(unknown.map((file) => pathOf(agent.workspace, file)))
      return paths.size > 0 ? ['What the user attached earlier is now at:', ...paths].join('\n') : undefined
    },
  })

  ctx.on('attachments/dropped', async (sessionId, dropped) => {
    const cwdOf = (id: string): string => sessionPersistence.get(id)?.cwd ?? ''
    const workspace = workspaces.of(cwdOf(sessionId))
    const isHere = (id: string): boolean => splitAddress(cwdOf(id)).origin === workspace.origin
    const ids = dropped.flatMap(({ id, keptBy }) => (keptBy.some(isHere) ? [] : [id]))
    if (ids.length === 0) return
    const removing = reached(workspace)
      .then((place) => removeCopies(place, ids))
      .catch((error: unknown) => ctx.logger.warn(error))
    // A machine that is out of reach does not hold up the deletion.
    if (!workspace.origin) await removing
  })
}
