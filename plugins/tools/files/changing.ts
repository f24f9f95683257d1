import { createHash } from 'node:crypto'
import {
  BridleError,
  type CallPreview,
  type Context,
  type FileSystem,
  type FsTarget,
  type Json,
  type Reconciliation,
  type TextChange,
  type TextEdit,
  type ToolExecution,
  type Workspace,
  type WriteIntent,
  type WriteOptions,
} from '#sdk'
import { patchOf } from '#sdk/shared/patch'
import { targetOf } from '#sdk/shared/call-target'
import type { KnownTexts } from './known-texts.ts'
import { asLastRead } from './told-encodings.ts'
import { describeOtherChanges, editUnseen, isUnseen } from './unseen-edits.ts'

const OFFICE_NAME = /\.(docx|xlsx|pptx)$/i

export type Change =
  | { kind: 'write'; path: string; content: string }
  | { kind: 'edit'; path: string; edit: TextEdit }
  | { kind: 'insert'; path: string; afterLine: number; text: string }

export type Changed = { summary: string; patch: string }

/** `seenVersion` is set if the file was no longer at the version that the model saw, and `unread` if it saw none. */
type Outcome = TextChange & { seenVersion?: string; unread?: true }

/** The real path, and the hashes of its text before and after the change. `null` stands for no file. */
type Evidence = { path: string; encoding?: string; before: string | null; after: string | null }

function hashOf(text: string | undefined): string | null {
  return text === undefined ? null : createHash('sha256').update(text).digest('base64url').slice(0, 22)
}

/** Whether a change that was cut off reached its file. */
export async function reconcile({ fs, root }: Workspace, evidence: Json | undefined): Promise<Reconciliation> {
  const { path, encoding, before, after } = evidence as Evidence
  const target = { ...(await fs.resolve(path, { cwd: root })), encoding }
  const now = hashOf((await fs.stat(target)) && (await fs.readText(target)))
  if (now === after) return 'done'
  return now === before ? 'not-done' : 'unknown'
}

export interface Changer {
  preview(change: Change, exec: ToolExecution<unknown>): Promise<CallPreview>
  evidence(change: Change, exec: ToolExecution<unknown>): Promise<Evidence>
  commit(change: Change, exec: ToolExecution<unknown>): Promise<Changed>
}

export function createChanger(ctx: Context, known: KnownTexts): Changer {
  const { agentEvents, tools } = ctx
  const fileOf = async ({ path }: Change, exec: ToolExecution<unknown>): Promise<FsTarget> =>
    asLastRead(ctx, await targetOf(path, exec), exec)

  async function run(
    change: Change,
    target: FsTarget,
    exec: ToolExecution<unknown>,
    dryRun: boolean,
  ): Promise<Outcome> {
    if (change.kind === 'write' && OFFICE_NAME.test(target.targetKey) && tools.has(exec.agent, 'write_document'))
      throw new BridleError(
        'FS_BAD_EDIT',
        `Office could not open text saved as ${target.displayPath}. Use write_document.`,
      )
    const event = change.kind === 'write' ? 'fs/write-intent' : 'fs/edit-intent'
    const anyVersion = async (): Promise<WriteIntent> => ({ kind: 'any' })
    const intent = await agentEvents.waterfall(exec.agent, event, target, exec, anyVersion)
    const { fs } = exec.agent.workspace
    try {
      return await perform(change, target, fs, { intent, dryRun })
    } catch (error) {
      if (change.kind !== 'edit' || !isUnseen(error)) throw error
      const result = await editUnseen(fs, target, change.edit, { refusal: error, dryRun })
      return intent.kind === 'replace' ? { ...result, seenVersion: intent.version } : { ...result, unread: true }
    }
  }

  return {
    async preview(change, exec) {
      const target = await fileOf(change, exec)
      const patch = await patchOf(target.displayPath, await run(change, target, exec, true))
      return { kind: 'diff', path: target.targetKey, patch }
    },
    async evidence(change, exec) {
      const target = await fileOf(change, exec)
      const { before, after } = await run(change, target, exec, true)
      return { path: target.targetKey, encoding: target.encoding, before: hashOf(before), after: hashOf(after) }
    },
    async commit(change, exec) {
      const target = await fileOf(change, exec)
      const result = await run(change, target, exec, false)
      const { before, after, version, seenVersion, unread } = result
      const { note, complete } = seenVersion
        ? await describeOtherChanges(target.displayPath, known.get(target, exec), { seenVersion, found: before ?? '' })
        : { complete: !unread }
      if (!unread) known.set(target, exec, { text: after, version })
      // Until the model knows all that the file holds, it must not replace the whole of it.
      if (complete) agentEvents.emit(exec.agent.id, 'fs/observed', target, { kind: 'present', version }, exec)
      const summary = `${before === undefined ? 'Created' : 'Changed'} ${target.displayPath}.${note ? `\n${note}` : ''}`
      return { summary, patch: await patchOf(target.displayPath, result) }
    },
  }
}

async function perform(change: Change, target: FsTarget, fs: FileSystem, options: WriteOptions): Promise<TextChange> {
  switch (change.kind) {
    case 'write':
      return fs.writeText(target, change.content, options)
    case 'edit':
      return fs.editText(target, change.edit, options)
    case 'insert':
      return fs.writeText(target, inserted(await fs.readText(target), change.afterLine, change.text), options)
  }
}

function inserted(text: string, afterLine: number, addition: string): string {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? []
  if (afterLine > lines.length)
    throw new BridleError('FS_RANGE', `There is no line ${afterLine}: the file ends at line ${lines.length}.`)
  const ending = /\r?\n/.exec(text)?.[0] ?? '\n'
  const block = addition.replace(/\r?\n$/, '').replaceAll(/\r?\n/g, ending)
  const head = lines.slice(0, afterLine).join('')
  return head === '' || head.endsWith('\n') ? head + block + ending + text.slice(head.length) : head + ending + block
}
