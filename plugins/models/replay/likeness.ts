import { textOf } from '#sdk'
import type { Outcome, RecordedCall } from './script.ts'

const UUID = String.raw`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
/** Names that are drawn at random: the file with the rest of a long output, a job, a file from mktemp. */
const DRAWN = [
  String.raw`(?<=Read or search them in )[^\n\]]+`,
  String.raw`\bjob-[0-9a-f]{6}\b`,
  String.raw`(?<![\w./-])(?:/[\w.-]+){1,8}/tmp\.\w{6,10}\b`,
]
const NAMES = new RegExp(DRAWN.join('|'), 'g')
const NAMES_FROM_COMMANDS = new RegExp([...DRAWN, UUID].join('|'), 'g')
/** A moment, or a duration as a stopwatch gives it. */
const CLOCK_READINGS =
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*Z?|\b\d\d:\d\d:\d\d\b|\b\d+(?:\.\d+)? ?ms\b|\b\d+\.\d+ ?s\b|(?<=duration_ms:? )[\d.]+/g
/** They search in parallel, and list what they find as it comes. */
const UNORDERED_TOOLS = new Set(['glob', 'grep'])

/** Tells what differs between two runs for no reason of substance, and carries such names from one to the other. */
export class Likeness {
  private readonly renamed = new Map<string, string>()
  private readonly roots: RegExp

  constructor(recordedRoot: string | undefined, root: string) {
    if (recordedRoot && recordedRoot.length > 1) this.renamed.set(recordedRoot, root)
    this.roots = wholeNames([...this.renamed.keys(), root])
  }

  /** A recorded call's arguments, with this run's workspace, jobs and temporary files in place of the recorded ones. */
  translate(json: string): string {
    if (this.renamed.size === 0) return json
    const names = wholeNames([...this.renamed.keys()])
    const rename = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? value.replace(names, (old) => this.renamed.get(old) ?? old) : value
    try {
      const translated = JSON.stringify(JSON.parse(json, rename))
      return translated === JSON.stringify(JSON.parse(json)) ? json : translated
    } catch {
      // The model wrote no JSON, and the pipeline says so again.
      return json
    }
  }

  /** Both results as they are compared, or nothing if they are alike. */
  contrast(recorded: Outcome, actual: Outcome, { name: tool, ranCommand }: RecordedCall): [string, string] | undefined {
    if (recorded.denied && actual.denied) return undefined
    // In a file that was only read, an id or a time is content.
    const names = ranCommand ? NAMES_FROM_COMMANDS : NAMES
    const mask = (outcome: Outcome): string => {
      const text = describe(outcome).replace(names, '<name>').replace(this.roots, '<workspace>')
      if (UNORDERED_TOOLS.has(tool)) return text.split('\n').sort().join('\n')
      return ranCommand ? text.replace(CLOCK_READINGS, '<time>') : text
    }
    const pair: [string, string] = [mask(recorded), mask(actual)]
    if (pair[0] !== pair[1]) return pair

    const now = describe(actual).match(names) ?? []
    describe(recorded)
      .match(names)
      ?.forEach((old, index) => this.renamed.set(old, now[index] ?? old))
    return undefined
  }
}

function describe({ content, isError, denied }: Outcome): string {
  const images = content.flatMap((block) => (block.type === 'image' ? [`[image ${block.attachment.id}]`] : []))
  const verdict = isError ? [denied ? '[denied]' : '[failed]'] : []
  return [...verdict, textOf(content), ...images].join('\n')
}

/** Matches `/work/app` in `/work/app/a.txt`, and not in `/work/app2` or `/old/work/app`. */
function wholeNames(names: string[]): RegExp {
  const choices = names.toSorted((a, b) => b.length - a.length).map((name) => RegExp.escape(name))
  return new RegExp(String.raw`(?<![\w.-])(?:${choices.join('|')})(?![\w-]|\.\w)`, 'g')
}
