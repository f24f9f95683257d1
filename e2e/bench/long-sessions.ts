// Sessions of any length, made of copies of one real turn.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SessionEvent } from '#sdk'
import { runCli } from '../support/cli.ts'
import type { Scene } from '../support/scene.ts'

const STEPS_A_TURN = 10
const ONCE_A_SESSION = /^(session\/|request\/(header|sections|tools))/

async function cli(scene: Scene, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runCli(scene, args)
  if (code !== 0) throw new Error(`bridle ${args.join(' ')} failed:\n${stderr}`)
  return stdout.trim()
}

/** Returns a maker of sessions. Each is titled "N steps"; its turn T asks "Question T." and ends with "Answer T.". */
export async function recordTurn(
  scene: Scene,
  { noteLines = 5, turnsInView = Infinity } = {},
): Promise<(steps: number) => Promise<string>> {
  writeFileSync(join(scene.cwd, 'note.txt'), 'A line of a small file.\n'.repeat(noteLines))
  for (let step = 1; step < STEPS_A_TURN; step++)
    scene.model.script({
      text: 'Let me look at the **note** again.',
      calls: [{ name: 'read', args: { file_path: 'note.txt' } }],
    })
  scene.model.script('- It is short.\n- It has `five` lines.\n\nAnswer #TURN.')
  const recorded = (await cli(scene, 'run', '--json', 'Question #TURN.'))
    .split('\n')
    .map((line) => JSON.parse(line) as { session: string })
  const id = recorded[0]!.session
  const [header, ...lines] = (await cli(scene, 'sessions', 'export', id)).split('\n')
  await cli(scene, 'sessions', 'delete', id)
  const turn = lines.map((line) => JSON.parse(line) as SessionEvent)

  function copy(number: number): SessionEvent[] {
    const events = turn.filter(
      ({ type, data }) =>
        type !== 'session/title' &&
        (number === 1 || !(ONCE_A_SESSION.test(type) || JSON.stringify(data).includes('"context:'))),
    )
    const text = JSON.stringify(events)
      .replaceAll('#TURN', String(number))
      .replaceAll('"turn":1', `"turn":${number}`)
      .replaceAll(/(?<="(?:id|callId|toolCallId)":")[^"]+/g, `$&-${number}`)
    const copied = JSON.parse(text) as SessionEvent[]
    return number > 1 && number % turnsInView === 1 ? [...copied, summaryUpTo(copied)] : copied
  }

  /** What a compaction logs. The summary takes the first message's id, where the next one then starts. */
  function summaryUpTo(events: SessionEvent[]): SessionEvent {
    const { message: opening } = turn.find((event) => event.type === 'user/message')!.data
    const message = { ...opening, id: `${opening.id}-1` }
    const last = events.findLast((event) => event.type === 'assistant/message')!.data.message.id
    return { ...events[0]!, type: 'context/replace', data: { spans: [{ first: message.id, last, message }] } }
  }

  return async (steps) => {
    const title = { ...turn[0], type: 'session/title', data: { title: `${steps} steps`, by: 'user' } }
    const events = [title, ...Array.from({ length: steps / STEPS_A_TURN }, (_, index) => copy(index + 1)).flat()]
    const file = join(scene.home, '../long.jsonl')
    writeFileSync(
      file,
      [header, ...events.map((event, index) => JSON.stringify({ ...event, seq: index + 1 }))].join('\n'),
    )
    return cli(scene, 'sessions', 'import', file)
  }
}
