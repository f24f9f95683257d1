import { type Session, textOf } from '#sdk'

const MAX_SHOWN_CHARS = 600

/** What a bot is doing in its present step. */
export interface Activity {
  step: number
  /** The end of what it is writing. */
  text: string
  tool?: { name: string; asking: boolean }
}

export function activityOf(session: Session): Activity {
  const start = session.findLast(['request/start', 'turn/start', 'turn/end', 'turn/pause', 'turn/wrap-up'])?.seq ?? 1
  const activity: Activity = { step: 1, text: '' }
  for (const { type, data } of session.read({ after: start - 1 })) {
    if (type === 'request/start') activity.step = data.step
    if (type === 'assistant/chunk' && data.chunk.type === 'text-delta') activity.text += data.chunk.text
    if (type === 'assistant/message') activity.text = textOf(data.message.content)
    if (type === 'tool/call') activity.tool = { name: data.name, asking: false }
    if (type === 'approval/asked') activity.tool = { name: data.toolName, asking: true }
    if (type === 'approval/decided' && activity.tool) activity.tool.asking = false
  }
  return { ...activity, text: activity.text.slice(-MAX_SHOWN_CHARS).toWellFormed() }
}
