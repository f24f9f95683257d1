// The conversation as Claude Code keeps it, a line of JSON for each message. Stop hooks read it to judge the work.
import { type Agent, maskDeep, maskFor, type Message, textOf } from '#sdk'
import { parseJson } from '#sdk/shared'
import { namesOfTool } from './definitions.ts'

function blocksOf({ content }: Message): unknown[] {
  return content.flatMap((block): unknown[] => {
    if (block.type === 'text') return [{ type: 'text', text: block.text }]
    if (block.type === 'tool-result')
      return [
        { type: 'tool_result', tool_use_id: block.toolCallId, content: textOf(block.content), is_error: block.isError },
      ]
    if (block.type !== 'tool-call') return []
    return [{ type: 'tool_use', id: block.id, name: namesOfTool(block.name)[0], input: parseJson(block.arguments) }]
  })
}

export function transcriptOf(agent: Agent): string {
  const mask = maskFor(agent)
  const lines = agent.session.deriveMessages().map((message) => {
    const { role } = message
    return `${JSON.stringify(maskDeep({ type: role, message: { role, content: blocksOf(message) } }, mask))}\n`
  })
  return lines.join('')
}
