import { type Message, typedTextOf } from '#sdk'
import type { Row } from '#sdk/shared/rows'
import type { CallView } from '#sdk/ui'
import { t } from './messages.ts'
import { objectOf, type ToolView, toolViewOf, verbOf } from './tool-views.ts'

/** The messages and answers in full, and a line for each call. Reasoning and the calls' output are left out. */
export function markdownOf(title: string | undefined, rows: readonly Row[], views: readonly ToolView[]): string {
  let text = title ? `# ${title}` : ''
  let previous: Row['kind'] | undefined
  for (const row of rows) {
    const part = partOf(row, views)
    if (!part) continue
    if (row.kind === 'user') text += `\n\n## ${t('user')}`
    else if (!previous || previous === 'user') text += `\n\n## ${t('agent')}`
    text += (row.kind === 'call' && previous === 'call' ? '\n' : '\n\n') + part
    previous = row.kind
  }
  return `${text.trim()}\n`
}

function partOf(row: Row, views: readonly ToolView[]): string | undefined {
  if (row.kind === 'user') return messagePart(row.message)
  if (row.kind === 'call') return `${row.nested ? '  ' : ''}- ${callPart(row.call, views)}`
  return row.kind === 'answer' ? row.text.trim() : undefined
}

function messagePart(message: Message): string {
  const names = message.content.flatMap((block) => {
    if (block.type === 'image') return block.attachment.name ?? block.attachment.mediaType
    return (block.type === 'text' && block.fileName) || []
  })
  const attached = names.map((name) => `- ${t('attachedName', { name: codeSpan(name) })}`)
  return [typedTextOf(message), attached.join('\n')].filter(Boolean).join('\n\n')
}

function callPart(call: CallView, views: readonly ToolView[]): string {
  const tool = toolViewOf(views, call)
  const object = objectOf(tool, call)
  return [verbOf(tool, call), object && codeSpan(object), call.state !== 'done' && `(${t(call.state)})`]
    .filter(Boolean)
    .join(' ')
}

function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0)
  const [fence, gap] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : '']
  return fence + gap + text.replaceAll(/\s*\n\s*/g, ' ') + gap + fence
}
