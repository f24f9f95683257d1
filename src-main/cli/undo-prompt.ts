import { createInterface } from 'node:readline/promises'
import type { Conflict } from '#sdk'
import { note, printable } from '#sdk/front-end'
import { translate } from '#sdk/ui/messages'

/** Those of the files that the user wants reverted, or nothing if they break off. */
export async function askAboutUncertain(files: Conflict[]): Promise<Conflict[] | undefined> {
  note('Changed while a command ran, probably by that command, but perhaps by a save of yours:')
  for (const path of files.flatMap((each) => each.files ?? each.path)) note(`  ${path}`)
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const closed = new AbortController()
  terminal.on('close', () => closed.abort())

  /** One of the `choices`. An empty answer is the first. */
  async function ask(question: string, choices: string[]): Promise<string> {
    const answer = (await terminal.question(printable(translate(question)), { signal: closed.signal }))
      .trim()
      .toLowerCase()
    return choices.find((choice) => choice.startsWith(answer)) ?? ask(question, choices)
  }
  try {
    const all =
      files.length > 1 ? await ask('Revert them? [Y]es, [n]o, ask for [e]ach ', ['yes', 'no', 'each']) : 'each'
    if (all !== 'each') return all === 'yes' ? files : []
    const agreed: Conflict[] = []
    for (const file of files) if ((await ask(`Revert ${file.path}? [Y/n] `, ['yes', 'no'])) === 'yes') agreed.push(file)
    return agreed
  } catch {
    return undefined
  } finally {
    terminal.close()
  }
}
