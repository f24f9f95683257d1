import { type Session, textOf } from '#sdk'
import { type Call, followCalls } from '#sdk/shared'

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
  const calls = new Map<string, Call>()
  for (const event of session.read({ after: start - 1 })) {
    const { type, data } = event
    if (type === 'request/start') activity.step = data.step
    if (type === 'assistant/chunk' && data.chunk.type === 'text-delta') activity.text += data.chunk.text
    if (type === 'assistant/message') activity.text = textOf(data.message.content)
    followCalls(calls, event)
  }
  const made = [...calls.values()].filter(({ logged }) => logged)
  const call = made.find(({ state }) => state === 'asking') ?? made.findLast(({ parentCallId }) => !parentCallId)
  if (call) activity.tool = { name: call.name, asking: call.state === 'asking' }
  return { ...activity, text: activity.text.slice(-MAX_SHOWN_CHARS).toWellFormed() }
}
