// Checks that locales/zh.json has the Chinese of each message in the source, and of nothing else.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type SourceText, textsIn } from './source-texts.ts'

const SOURCES = '{plugins,src-main,src-renderer}/**/*.{ts,tsx}'
const NOT_SHIPPED = /\.test\.|\.d\.ts$|^src-main\/package\/|\/build[\w-]*\.ts$/
/** Whatever is given to these is read by a person, sentence or not. */
const SHOWN = /^(translate|option|argument|description|Option)\(\)$/
const FAILURE = /^((Bridle|Usage)?Error|refused?)\(\)$/
const SENTENCE = /^(?:[A-Z"“]|\{\{0\}\})(?=.*\b[a-z]{2,} ).*(\.|\w\?)$/s
const OPENING_CHARS = 50

/** The texts of a table that several plugins spread into their labels count as labels too. */
const isLabel = ({ within }: SourceText): boolean =>
  within.includes('defineMessages()') || within.includes('CONSENT_WORDS=')

/** What describes a tool is for the model. What the tool throws or returns may be shown. */
const describesTool = ({ within }: SourceText): boolean =>
  within.some((label, at) => /^(description|parameters):$/.test(label) && within[at + 1] === 'tool{}')

function needsChinese(source: SourceText): boolean {
  const { text, within } = source
  if (isLabel(source)) return !within[0]!.endsWith('_one:')
  if (describesTool(source)) return false
  if (within[0] === 'title:' && within[1] === 'meta()') return true
  const prose = text.replaceAll(/\{\{\d+\}\}/g, '')
  if (FAILURE.test(within[0] ?? '') || SHOWN.test(within[0] ?? ''))
    return /(^| )[A-Za-z]+ [a-z]{2,}/.test(prose) && !text.startsWith('-')
  return SENTENCE.test(text)
}

/** A fragment such as "is damaged." is in the catalogue with its subject. */
function spellingsOf(text: string): string[] {
  return [text, `{{0}} ${text.replaceAll(/(?<=\{\{)\d+/g, (index) => String(Number(index) + 1))}`]
}

const valuesOf = (text: string): string =>
  [...new Set(text.replaceAll('{{>', '{{').match(/\{\{\w+\}\}/g))].sort().join()

export function messageFaults(root: string): string[] {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8')
  const own: Record<string, string> = JSON.parse(read('locales/zh.json'))
  const all: Record<string, string> = { ...own, ...JSON.parse(read('locales/zh-other.json')) }
  const exempt = read('locales/english-only.txt')
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith('#'))
  const unusedKeys = new Set(Object.keys(own).map((key) => key.replace(/\|[\w.-]+$/, '')))
  const unusedLines = new Set(exempt)
  const faults: string[] = []

  for (const path of globSync(SOURCES, { cwd: root }).map((each) => each.replaceAll('\\', '/'))) {
    for (const source of NOT_SHIPPED.test(path) ? [] : textsIn(path, read(path))) {
      const spellings = [source.text, source.text.trim().replace(/^(\. |(\{\{\d\}\} )+)(?=[A-Z])/, '')].flatMap(
        spellingsOf,
      )
      for (const spelling of spellings) unusedKeys.delete(spelling)
      if (!needsChinese(source) || spellings.some((spelling) => Object.hasOwn(all, spelling))) continue
      const opening = source.text.replaceAll(/\s+/g, ' ').slice(0, OPENING_CHARS).trim()
      const excuse = isLabel(source) ? undefined : exempt.find((line) => line === opening || path.startsWith(line))
      if (excuse) unusedLines.delete(excuse)
      else
        faults.push(
          `${path}:${source.line}: add ${JSON.stringify(source.text)} to locales/zh.json or, if no user reads it, this line to locales/english-only.txt: ${opening}`,
        )
    }
  }
  return [
    ...faults,
    ...[...unusedKeys].map((key) => `locales/zh.json: no source has ${JSON.stringify(key)}. Change or delete it.`),
    ...[...unusedLines].map((line) => `locales/english-only.txt: nothing needs "${line}". Delete it.`),
    ...Object.entries(all)
      .filter(([english, chinese]) => valuesOf(english) !== valuesOf(chinese))
      .map(([english]) => `locales: the Chinese of ${JSON.stringify(english)} has other values.`),
  ]
}

if (import.meta.main) {
  const faults = messageFaults(process.cwd())
  for (const fault of faults) console.error(fault)
  process.exitCode = Math.min(faults.length, 1)
}
