import { type JsonObject, type Message, textOf, type Todo, toolCallsOf } from '#sdk'
import type { Lines } from './lines.ts'
import type { Sample } from './sample.ts'

interface Call {
  name: string
  args: JsonObject
}

/** One answer of the script. */
export interface Beat {
  text: string
  calls: Call[]
}

/** The result of a beat's last call. */
interface Outcome {
  isError: boolean
  text: string
}

const say = (...paragraphs: string[]): string => paragraphs.join('\n\n')
const quote = (text: string): string => text.trim().slice(0, 600).replace(/^/gm, '    ')
const failureIn = ({ text }: Outcome): string | undefined => /^FAIL .*/m.exec(text)?.[0]
const hasPassed = ({ isError, text }: Outcome): boolean => !isError && text.includes('All tests passed.')

/** The story, which claims only what a result has shown. It returns its last words. */
function* story(lines: Lines, { source, command, bug, fix }: Sample): Generator<Beat, string, Outcome> {
  const done = new Set<number>()
  const plan = (current?: number): Call => ({
    name: 'todo_write',
    args: {
      todos: lines.plan.map((content, step) => {
        const status: Todo['status'] = done.has(step) ? 'completed' : step === current ? 'in_progress' : 'pending'
        return { content, status }
      }),
    },
  })
  const test: Call = { name: 'bash', args: { command, description: lines.runTests } }

  function* end(...paragraphs: string[]): Generator<Beat, string, Outcome> {
    yield { text: say(...paragraphs), calls: [plan()] }
    return lines.outro
  }

  yield { text: lines.intro, calls: [plan(0)] }

  const before = yield { text: lines.askToRun, calls: [test] }
  const failure = failureIn(before)
  if (failure || hasPassed(before)) done.add(0)
  const seen = failure
    ? [lines.failing, quote(failure)]
    : hasPassed(before)
      ? [lines.passing]
      : [lines.notRun, quote(before.text)]

  const file = yield {
    text: say(...seen, lines.readNext),
    calls: [plan(1), { name: 'read', args: { file_path: source } }],
  }
  if (file.isError) return yield* end(lines.unread, quote(file.text))
  if (!file.text.includes(bug) || file.text.includes(fix)) return yield* end(lines.noBug)
  done.add(1)

  const change: Call = { name: 'edit', args: { file_path: source, old_string: bug, new_string: fix } }
  const edit = yield { text: lines.cause, calls: [plan(2), change] }
  if (edit.isError) return yield* end(lines.unedited, quote(edit.text))
  done.add(2)

  const after = yield { text: lines.edited, calls: [plan(3), test] }
  const remaining = failureIn(after)
  if (remaining) return yield* end(lines.stillFailing, quote(remaining))
  if (!hasPassed(after)) return yield* end(lines.unverified, quote(after.text))
  done.add(3)
  return yield* end(lines.fixed)
}

/** Replays the story against the conversation so far, which is all the state that it has. */
export function nextBeat(messages: readonly Message[], lines: Lines, sample: Sample): Beat {
  const results = messages.flatMap(({ content }) => content.filter((block) => block.type === 'tool-result'))
  const answers = messages.filter(({ role }) => role === 'assistant')
  const afterwards = { text: lines.afterwards, calls: [] }
  if (answers.some(({ source }) => source.kind !== 'model' || source.provider !== 'tour')) return afterwards

  const playing = story(lines, sample)
  let beat = playing.next()
  for (const answer of answers) {
    if (beat.done) return afterwards
    // An answer without calls was stopped half-way, so its beat is played again.
    const result = results.find(({ toolCallId }) => toolCallId === toolCallsOf(answer).at(-1)?.id)
    if (result) beat = playing.next({ isError: result.isError, text: textOf(result.content) })
  }
  return beat.done ? { text: beat.value, calls: [] } : beat.value
}
