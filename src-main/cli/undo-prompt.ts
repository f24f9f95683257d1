import { createInterface } from 'node:readline/promises'
import type { Conflict } from '#sdk'
import { note, printable } from '#sdk/front-end'
import { translate } from '#sdk/shared/labels'

const PROBABLE = {
  heading: 'Changed while a command ran, probably by that command, but perhaps by a save of yours:',
  choices: ['yes', 'no'],
  ofAll: 'Revert them? [Y]es, [n]o, ask for [e]ach ',
  ofOne: (path: string): string => `Revert ${path}? [Y/n] `,
}
type Wording = typeof PROBABLE
const CONTESTED: Wording = {
  heading: 'Changed during the turn, and may well be your own work:',
  choices: ['no', 'yes'],
  ofAll: 'Revert them? [y]es, [N]o, ask for [e]ach ',
  ofOne: (path) => `Revert ${path}? [y/N] `,
}

/** Those of the files that the user wants reverted, or nothing if they break off. */
export async function askAboutUncertain(files: Conflict[]): Promise<Conflict[] | undefined> {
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

  async function askAbout(some: Conflict[], { heading, choices, ofAll, ofOne }: Wording): Promise<Conflict[]> {
    if (some.length === 0) return []
    note(heading)
    for (const path of some.flatMap((each) => each.files ?? each.path)) note(`  ${path}`)
    const all = some.length > 1 ? await ask(ofAll, [...choices, 'each']) : 'each'
    if (all !== 'each') return all === 'yes' ? some : []
    const agreed: Conflict[] = []
    for (const file of some) if ((await ask(ofOne(file.path), choices)) === 'yes') agreed.push(file)
    return agreed
  }
  const probable = files.filter(({ cause }) => cause === 'unsure')
  const others = files.filter(({ cause }) => cause !== 'unsure')
  try {
    return [...(await askAbout(probable, PROBABLE)), ...(await askAbout(others, CONTESTED))]
  } catch {
    return undefined
  } finally {
    terminal.close()
  }
}
