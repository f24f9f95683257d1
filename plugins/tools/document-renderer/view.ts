import { basename } from 'node:path'
import { BridleError, type Context, type ToolExecution } from '#sdk'
import { targetOf } from '#sdk/shared/call-target'
import type { View, ViewArgs } from './definition.ts'
import { documentAt, kindOf } from './formats.ts'
import { firstNumbers, rangesOf, restAfter } from './parts.ts'
import type { Renderer } from './renderer.ts'
import { PAGE_LIMITS } from './workbook-limits.ts'
import { workbookOf } from './workbook.ts'

const MAX_PICTURES = 6

export async function view(ctx: Context, renderer: Renderer, exec: ToolExecution<ViewArgs>): Promise<View> {
  const { agent, signal, arguments: args } = exec
  const { workspace } = agent
  const target = await targetOf(args.file_path, exec)
  const stored = await documentAt(workspace, target, signal)
  const { path } = stored
  const kind = kindOf(stored.format)
  const workbook =
    kind === 'sheets'
      ? await workbookOf(ctx, renderer, { workspace, target, file: stored, signal }, PAGE_LIMITS)
      : undefined
  const file = workbook ? { path, format: 'xlsx' as const, bytes: workbook.bytes } : stored
  const { sheets } = workbook ? await renderer.toView(file, signal) : {}

  const ranges = rangesOf(args.part?.trim() ?? '', path, sheets)
  const numbers = firstNumbers(ranges, MAX_PICTURES)
  const { count, pages, ...drawn } = await renderer.draw(file, numbers, signal)
  if (numbers[0]! > count)
    throw new BridleError('DOCUMENT_NO_PART', `${path} has no part “${args.part ?? 1}”. Its last is number ${count}.`)

  const unit = kind === 'slides' ? 'slide' : 'page'
  const pictures = await Promise.all(
    pages.map(({ number, png }) => ctx.attachments.saveImage(agent.id, png, `${basename(path)}, ${unit} ${number}`)),
  )
  const gaps = [...(workbook?.gaps ?? []), ...drawn.gaps]
  const rest = restAfter(ranges, numbers.at(-1)!, count)
  const lines = [
    `${path}: ${unit} ${pages.map(({ number }) => number).join(', ')} of ${count}.`,
    ...(sheets
      ? [`Sheets: ${sheets.map(({ name, firstPage }) => `${name} (from page ${firstPage})`).join(', ')}.`]
      : []),
    ...gaps.map((gap) => `[${gap}]`),
    ...(rest ? [`[Go on with part "${unit} ${rest}".]`] : []),
  ]
  return { text: lines.join('\n'), pictures: pictures.filter((picture) => picture !== undefined), gaps }
}
