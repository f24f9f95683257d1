import type { Message, ModelRequest, Todo } from '#sdk'
import { type Beat, type Call, type Outcome, quote, replay, say, type Scene } from './beats.ts'
import { chartCall } from './chart.ts'
import type { Lines, Voice } from './lines.ts'
import type { Sample } from './sample.ts'
import { sideScene } from './side-scenes.ts'

const failureIn = ({ text }: Outcome): string | undefined => /^FAIL .*/m.exec(text)?.[0]
const hasPassed = ({ isError, text }: Outcome): boolean => !isError && text.includes('All tests passed.')

/** The story, which claims only what a result has shown. */
function* story(lines: Lines, { source, command, bug, fix }: Sample, hasCards: boolean): Scene {
  const done = new Set<number>()
  const plan = (current?: number): Call => ({
    name: 'todo_write',
    args: {
      todos: [lines.step1, lines.step2, lines.step3, lines.step4].map((content, step) => {
        const status: Todo['status'] = done.has(step) ? 'completed' : step === current ? 'in_progress' : 'pending'
        return { content, status }
      }),
    },
  })
  const test: Call = { name: 'bash', args: { command, description: lines.runTests } }

  function* end(...paragraphs: string[]): Scene {
    yield { text: say(...paragraphs), calls: [plan()] }
    if (!hasCards || !done.has(1)) return lines.outro
    const card = yield { text: lines.chartIntro, calls: [chartCall(lines)] }
    return say(...(card.isError ? [lines.refused, quote(card.text)] : [lines.chartTryIt]), lines.outro)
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

/** The conversation so far is all the state that the script has. */
export function nextBeat({ messages, tools }: ModelRequest, { lines, translate }: Voice, sample: Sample): Beat {
  const hasCards = tools.some(({ name, description }) => name === 'card' || /^card: /m.test(description))
  const main = { scene: story(lines, sample, hasCards), said: [] as Message[] }
  let playing = main
  for (const message of messages) {
    const scene = sideScene(message, lines)
    if (scene) playing = { scene, said: [] }
    else if (message.source.kind === 'user') playing = main
    playing.said.push(message)
  }
  const takenOver = main.said.some(
    ({ role, source }) => role === 'assistant' && (source.kind !== 'model' || source.provider !== 'tour'),
  )
  const beat = playing === main && takenOver ? undefined : replay(playing.scene, playing.said, translate)
  return beat ?? { text: lines.afterwards, calls: [] }
}
