import { createHash } from 'node:crypto'
import {
  BridleError,
  type CallPreview,
  type Context,
  type FsTarget,
  type Json,
  type Reconciliation,
  type ToolExecution,
  type Workspace,
  type WriteIntent,
} from '#sdk'
import { targetOf } from '#sdk/shared/call-target'
import { patchOf } from '#sdk/shared/patch'
import type { WriteArgs } from './arguments.ts'
import { EDIT_SCHEMA, type EditArgs, requireUsable, textChangeIn } from './edit-arguments.ts'
import type { Edited, OfficeFormat } from './jobs.ts'
import { bytesOf } from './reading.ts'
import { runJob } from './threads.ts'
import { sourceFormatOf, writeDocument } from './writing.ts'

const MAX_ARGUMENT_CHARS = 2_000_000
const SHOWN_CHARS = 100_000

type Call = ToolExecution<WriteArgs & EditArgs>
type Format = OfficeFormat | 'pdf'
export type Saved = { summary: string; patch: string }
/** The real path, and the hashes of the file before and after. `null` stands for no file. */
type Evidence = { path: string; before: string | null; after: string | null }

interface Plan {
  /** That the file is still the one from which this was made. */
  intent: WriteIntent
  bytes: Uint8Array
  patch: string
  remarks: string[]
  evidence: Evidence
}

/** By a call's frozen arguments. A file holds the time of its making, so it is made once: what was shown is written. */
const plans = new WeakMap<object, Plan>()

export async function preview(ctx: Context, call: Call): Promise<CallPreview> {
  const { target, patch } = await planOf(ctx, call)
  return { kind: 'diff', path: target.targetKey, patch }
}

export async function evidence(ctx: Context, call: Call): Promise<Evidence> {
  return (await planOf(ctx, call)).evidence
}

export async function save(ctx: Context, call: Call): Promise<Saved> {
  const { target, bytes, intent, patch, remarks } = await planOf(ctx, call)
  const { fs } = call.agent.workspace
  await fs.writeBytes(target, bytes, { intent })
  const stat = await fs.stat(target)
  if (stat) ctx.agentEvents.emit(call.agent.id, 'fs/observed', target, { kind: 'present', version: stat.version }, call)
  const summary = `${intent.kind === 'create' ? 'Created' : 'Changed'} ${target.displayPath}.`
  return { summary: [summary, ...remarks].join('\n'), patch }
}

export async function reconcile({ fs, root }: Workspace, stored: Json | undefined): Promise<Reconciliation> {
  const { path, before, after } = stored as Evidence
  const target = await fs.resolve(path, { cwd: root })
  const now = hashOf((await fs.stat(target)) && (await bytesOf(fs, target)))
  if (now === after) return 'done'
  return now === before ? 'not-done' : 'unknown'
}

function hashOf(bytes: Uint8Array | undefined): string | null {
  return bytes ? createHash('sha256').update(bytes).digest('base64url') : null
}

async function planOf(ctx: Context, call: Call): Promise<Plan & { target: FsTarget }> {
  const { fs } = call.agent.workspace
  const target = await targetOf(call.arguments.file_path, call)
  const isEdit = call.name === EDIT_SCHEMA.name
  const format = formatFor(target, call.arguments, isEdit)
  const anyVersion = async (): Promise<WriteIntent> => ({ kind: 'any' })
  const intent = await ctx.agentEvents.waterfall(
    call.agent,
    isEdit ? 'fs/edit-intent' : 'fs/write-intent',
    target,
    call,
    anyVersion,
  )
  await fs.writeBytes(target, new Uint8Array(), { intent, dryRun: true })
  const plan = plans.get(call.arguments) ?? (await makePlan(ctx, target, format, isEdit, call))
  plans.set(call.arguments, plan)
  return { ...plan, target }
}

function formatFor({ targetKey, displayPath }: FsTarget, args: Call['arguments'], isEdit: boolean): Format {
  const needs: Record<string, keyof typeof args> = isEdit
    ? { docx: textChangeIn(args), pptx: textChangeIn(args), xlsx: 'cells' }
    : { docx: 'markdown', xlsx: 'sheets', pptx: 'markdown', pdf: args.sheets?.length ? 'sheets' : 'markdown' }
  const format = Object.keys(needs).find((each) => targetKey.toLowerCase().endsWith(`.${each}`))
  if (!format)
    throw new BridleError('BAD_ARGUMENTS', `${displayPath} must end in .${Object.keys(needs).join(' or .')}.`)
  if (isEdit) requireUsable(format, args)
  const needed = needs[format]!
  const given = JSON.stringify(args[needed] ?? '')
  if (given.length <= 2) throw new BridleError('BAD_ARGUMENTS', `A .${format} file needs "${needed}".`)
  if (given.length > MAX_ARGUMENT_CHARS)
    throw new BridleError(
      'DOCUMENT_TOO_LARGE',
      `"${needed}" is over the limit of ${MAX_ARGUMENT_CHARS} characters. Split it.`,
    )
  return format as Format
}

async function makePlan(ctx: Context, target: FsTarget, format: Format, isEdit: boolean, call: Call): Promise<Plan> {
  const { arguments: args, signal, agent } = call
  const { fs } = agent.workspace
  const options = { path: target.displayPath, signal }
  const stat = await fs.stat(target)
  const old = stat || isEdit ? await bytesOf(fs, target, signal) : undefined

  async function textOf(kind: Format, bytes: Uint8Array): Promise<string> {
    const query = { bytes, maxChars: SHOWN_CHARS }
    const { passages, next } = await (kind === 'pdf'
      ? runJob('readPdf', query, options)
      : runJob('read', { ...query, format: kind }, options))
    const lines = passages.map(({ place, text, label, level = 0, item, note, row, chart }, index) => {
      const cells = row?.cells.map((cell) => cell.text + (cell.formula ? ` {=${cell.formula}}` : ''))
      const mark = level > 0 ? `${'#'.repeat(level)} ` : item ? `${'  '.repeat(item - 1)}${label ? '' : '- '}` : ''
      const start = kind === 'docx' ? '' : `${place}  `
      const opensChart = chart && passages[index - 1]?.row?.table !== row?.table
      const heading = opensChart
        ? `${start}(${chart.kind} chart) ${[chart.title, chart.axis].filter(Boolean).join(' · ')}\n`
        : ''
      return `${heading}${start}${note && !chart ? `(${note}) ` : ''}${mark}${label ? `${label} ` : ''}${cells?.join(' | ') ?? text}\n`
    })
    return lines.join('') + (next ? `… ${next}\n` : '')
  }

  async function written(): Promise<Edited> {
    const renderer = ctx.get('documentRenderer')
    const { source, ...result } = await writeDocument(call, { format, path: target.displayPath, renderer })
    // A file that cannot be read may still be replaced.
    const before = old ? await textOf(format, old).catch(() => '') : ''
    return { ...result, before, after: await textOf(sourceFormatOf(format, args), source) }
  }

  const { bytes, remarks, ...change } =
    isEdit && old && format !== 'pdf' ? await runJob('edit', { ...args, format, bytes: old }, options) : await written()
  return {
    intent: stat ? { kind: 'replace', version: stat.version } : { kind: 'create' },
    bytes,
    remarks,
    patch: await patchOf(target.displayPath, change),
    evidence: { path: target.targetKey, before: hashOf(old), after: hashOf(bytes) },
  }
}
