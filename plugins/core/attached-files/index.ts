import { randomBytes } from 'node:crypto'
import { z } from 'zod'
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
  textOf,
  UNATTACHED_FOLDERS,
  type Workspace,
} from '#sdk'
import {
  type Attached,
  ensureCopy,
  exactIdOf,
  folderOf,
  hasExactCopy,
  pathOf,
  readCopy,
  removeCopies,
  writeSecretList,
} from './copies.ts'
import { entriesOf, hasPlaceholders, type Masked, withoutSecrets } from './masking.ts'

export const name = 'attached-files'
export const inject = [
  'agents',
  'rpc',
  'attachments',
  'sessionPersistence',
  'sessionProjections',
  'systemPrompt',
  'workspaces',
]

const MAX_NAMED_FILES = 50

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
    // A log from elsewhere is lent no secrets.
    if (type === 'session/imported') return { ...state, files: state.files.map(({ exactId: _, ...file }) => file) }
    const added = type === 'user/message' ? attachedTo(data.message) : []
    return added.length > 0 ? { ...state, files: [...state.files, ...added] } : state
  },
}

function attachedTo({ content }: Message): Attached[] {
  return content.flatMap((block) => {
    if (block.type !== 'text' || !block.stored) return []
    const exactId = exactIdOf(block.stored)
    return { ...block.stored, name: block.fileName ?? '', ...(exactId && { exactId, isMasked: true }) }
  })
}

async function bytesOf(item: AttachedItem): Promise<Uint8Array> {
  return 'bytes' in item ? item.bytes : (await import('#sdk/shared/folder-archive')).pack(item.entries)
}

function blockOf({ name: fileName, ...stored }: Attached): TextBlock {
  const { path, size, files } = stored
  const what =
    files === undefined
      ? 'file'
      : `folder (${files} files, without ${UNATTACHED_FOLDERS.join(' or ')}, and perhaps without its symbolic links)`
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

  /** The exact copies that were missing when they were last looked for. */
  const lost = new Set<string>()
  const keyOf = ({ workspace }: Agent, exactId: string): string => `${workspace.origin} ${exactId}`

  /** The copy that the agent is to read. */
  function copyOf(agent: Agent, file: Attached): Attached {
    return file.exactId && !lost.has(keyOf(agent, file.exactId)) ? { ...file, id: file.exactId } : file
  }

  async function store(agent: Agent, item: AttachedItem, { item: masked, secretList }: Masked): Promise<TextBlock> {
    const { workspace } = agent
    const bytes = await bytesOf(masked)
    const size = entriesOf(item).reduce((sum, entry) => sum + entry.bytes.length, 0)
    const id = attachments.saveFile(agent.id, bytes)
    const attached = { id, name: item.name, size, ...('entries' in item && { files: item.entries.length }) }
    // Against a hash of the real bytes, a password could be guessed. Stored, the random id lives as long as the session.
    const copy = secretList ? { ...attached, id: attachments.saveFile(agent.id, randomBytes(32)) } : attached
    try {
      if (secretList) await writeSecretList(workspace, copy.id, secretList)
      const exact = secretList ? await bytesOf(item) : bytes
      await ensureCopy(workspace, copy, () => exact)
    } catch (error) {
      throw new BridleError('ATTACHMENT_FAILED', `${item.name} could not be attached. ${messageOf(error)}`)
    }
    return blockOf({ ...attached, path: pathOf(workspace, copy) })
  }

  function storedBytes(id: string): Uint8Array {
    const bytes = attachments.read(id)
    if (!bytes) throw new BridleError('NOT_FOUND', 'The attachment is no longer stored.')
    return bytes
  }

  ctx.provide('attachedFiles', {
    async store(agent, items) {
      await reached(agent.workspace)
      const blocks: TextBlock[] = []
      for (const [index, masked] of (await withoutSecrets(agent, items)).entries())
        blocks.push(await store(agent, items[index]!, masked))
      return blocks
    },
  })

  ctx.rpc.method('attachedFiles.read', z.object({ sessionId: z.string(), path: z.string() }), async (input) => {
    const agent = await ctx.agents.resume(input.sessionId)
    const file = stateOf(agent).files.find(({ path }) => path === input.path)
    if (!file) throw new BridleError('NOT_FOUND', 'The attachment is no longer stored.')
    const copy = file.exactId && { ...file, id: file.exactId }
    const isExact = copy && (await hasExactCopy(await reached(agent.workspace), copy))
    const bytes = isExact ? await readCopy(agent.workspace, copy, storedBytes(file.id)) : storedBytes(file.id)
    return { base64: Buffer.from(bytes).toString('base64'), hasPlaceholders: Boolean(file.isMasked && !isExact) }
  })

  // A subagent reads what its parent was given.
  function givenTo(agent: Agent): Attached[] {
    const parent = ctx.bail('permissions/holder', agent)
    return [...stateOf(agent).files, ...(parent ? givenTo(parent) : [])]
  }
  const lentTo = (agent: Agent): string[] =>
    givenTo(agent).map((file) => folderOf(agent.workspace, copyOf(agent, file).id))
  ctx.inject(['permissions'], (scope) => void scope.effect(() => scope.permissions.lend(lentTo)))

  /** Makes a missing copy again. Gives what the model has to know of it, unless it has been told. */
  async function restore(agent: Agent, file: Attached): Promise<string | undefined> {
    const workspace = await reached(agent.workspace)
    if (file.exactId) {
      const key = keyOf(agent, file.exactId)
      if (await hasExactCopy(workspace, { ...file, id: file.exactId })) return void lost.delete(key)
      lost.add(key)
    }
    await ensureCopy(workspace, file, () => storedBytes(file.id))
    if (!file.isMasked) return undefined
    const warning = `The attachment ${file.name} is now at ${pathOf(workspace, file)}, made again without its secrets. These files have placeholders even for programs, so do not copy or run them as they are. Ask the user for the real values.`
    const messages = agent.session.deriveMessages()
    if (messages.some(({ source, content }) => source.kind !== 'user' && textOf(content).includes(warning)))
      return undefined
    const bytes = storedBytes(file.id)
    const entries =
      file.files === undefined
        ? [{ path: file.name, bytes }]
        : (await import('#sdk/shared/folder-archive')).unpack(bytes)
    const paths = entries.filter(hasPlaceholders).map(({ path }) => path)
    const more = paths.length > MAX_NAMED_FILES ? [`and ${paths.length - MAX_NAMED_FILES} more`] : []
    return [warning, ...paths.slice(0, MAX_NAMED_FILES), ...more].join('\n')
  }

  // The copies are in no backup or export, and anyone may have cleared them away.
  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const notes = new Set<string>()
    for (const file of [...(step === 1 ? givenTo(agent) : []), ...decision.messages.flatMap(attachedTo)]) {
      const note = await restore(agent, file).catch(
        (error: unknown) => `${file.name} could not be attached. ${messageOf(error)}`,
      )
      if (note) notes.add(note)
    }
    if (notes.size === 0) return decision
    return { ...decision, messages: [createPluginMessage(name, [...notes].join('\n\n')), ...decision.messages] }
  })

  systemPrompt.context({
    name,
    order: 50,
    text({ agent }) {
      const { files, summarised } = stateOf(agent)
      const placeOf = (file: Attached): string => pathOf(agent.workspace, copyOf(agent, file))
      const paths = new Set(
        files.filter((file, index) => index < summarised || file.path !== placeOf(file)).map(placeOf),
      )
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
