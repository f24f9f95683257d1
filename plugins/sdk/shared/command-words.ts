// What the words of a `ParsedCommand` mean, for those who judge it.

/** Stands in a word for text that only running the command would reveal. No real argument can hold it. */
export const UNKNOWN_TEXT = '\0'

const WRITES_EVERY_OPERAND = /^(rm|rmdir|unlink|shred|mv|ln|tee|touch|mkdir|truncate|chmod|chown|chgrp|patch)$/
const WRITES_LAST_OPERAND = /^(cp|install|rsync|scp)$/
const PRINTS_FILES =
  /^(cat|tac|head|tail|nl|cut|sort|uniq|less|more|bat|[ef]?grep|rg|sed|awk|jq|yq|diff|strings|base64|xxd|od|hexdump)$/

export function isKnownWord(word: string): boolean {
  return !word.includes(UNKNOWN_TEXT)
}

export function isOptionWord(word: string): boolean {
  return word.length > 1 && word.startsWith('-')
}

/** The name of a simple command's program, without its folder. */
export function programOf([first = '']: readonly string[]): string {
  return first.replace(/^.*[\\/]/s, '').replace(/\.exe$/i, '')
}

/** Whether it is a well-known program whose output is the content of its files. */
export function printsFiles(words: readonly string[]): boolean {
  return PRINTS_FILES.test(programOf(words))
}

/** The arguments that a well-known program changes on disk. Any other program may write too. */
export function pathsWrittenBy(words: readonly string[]): string[] {
  const program = programOf(words)
  const args = words.slice(1)
  const operands = args.filter((word) => !isOptionWord(word))
  const valuesOf = (option: RegExp): string[] => args.filter((_, index) => option.test(args[index - 1] ?? ''))

  if (WRITES_EVERY_OPERAND.test(program)) return operands
  if (WRITES_LAST_OPERAND.test(program)) {
    const folders = program === 'cp' ? valuesOf(/^-t$/) : []
    const target = folders[0] ?? operands.at(-1)
    const intoFolder = !/[^/.]\.\w+$/.test(target ?? '')
    const sources = intoFolder ? operands.filter((operand) => operand !== target) : []
    return target ? [target, ...sources.map((source) => `${target}/${source.split('/').at(-1)}`)] : []
  }
  if (program === 'sed' || program === 'perl')
    return args.some((word) => /^(-[a-z]*i|--in-place)/i.test(word)) ? operands : []
  if (program === 'curl' || program === 'wget' || program === 'sort') return valuesOf(/^(-[a-z]*o|--output)$/i)
  if (program === 'dd') return args.filter((word) => word.startsWith('of=')).map((word) => word.slice('of='.length))
  if (program === 'find') return args.includes('-delete') ? operands : []
  return []
}

/** Every folder that the commands may run in, relative to where they start, which is `.`. */
export function foldersVisited(commands: readonly string[][]): string[] {
  const folders = ['.']
  for (const [program, ...args] of commands) {
    if (program !== 'cd' && program !== 'pushd') continue
    const target = args.find((word) => !isOptionWord(word)) ?? '~'
    // A `cd` may fail or sit in a subshell, so a relative one can start from any folder before it.
    if (target === '-' || folders.length > 32) folders.push(UNKNOWN_TEXT)
    else folders.push(...(/^[/~]/.test(target) ? [target] : folders.map((folder) => `${folder}/${target}`)))
  }
  return folders
}

/** A path as a command in `folder` would reach it. */
export function pathFrom(folder: string, path: string): string {
  return /^([/~]|[a-z]:[\\/])/i.test(path) ? path : `${folder}/${path}`
}

/** Makes a word that stands for exactly this text. */
export function quoteFor(dialect: 'bash' | 'powershell'): (text: string) => string {
  return (text) => {
    if (text.includes('\0')) throw new Error('An argument cannot contain a NUL character.')
    return `'${dialect === 'bash' ? text.replaceAll("'", String.raw`'\''`) : text.replaceAll(/['‘’‚‛]/g, '$&$&')}'`
  }
}
