// What the words of a `ParsedCommand` mean, for those who judge it.
import { namesParameter } from './cmdlets.ts'

/** Stands in a word for text that only running the command would reveal. No real argument can hold it. */
export const UNKNOWN_TEXT = '\0'

const WRITES_EVERY_OPERAND =
  /^(rm|rmdir|unlink|shred|mv|ln|tee|touch|mkdir|truncate|chmod|chown|chgrp|patch|(Remove|Move|Rename|New)-Item|(Set|Add|Clear)-Content|Out-File|Tee-Object|Export-Csv)$/
const WRITES_LAST_OPERAND = /^(cp|install|rsync|scp|Copy-Item|Expand-Archive)$/
const PRINTS_FILES =
  /^(cat|tac|head|tail|nl|cut|sort|uniq|less|more|bat|[ef]?grep|rg|sed|awk|jq|yq|diff|strings|base64|xxd|od|hexdump|findstr|Get-Content|Select-String|Import-Csv|Format-Hex)$/
/** The parameters of those cmdlets whose values are no paths. */
const GIVES_TEXT = ['-Value', '-InputObject', '-Encoding', '-ItemType', '-Type', '-ErrorAction']
const CHANGES_FOLDER = /^(cd|pushd|(Set|Push)-Location)$/
const ABSOLUTE = /^([/\\~]|[a-z]:[\\/])/i

export function isKnownWord(word: string): boolean {
  return !word.includes(UNKNOWN_TEXT)
}

export function isOptionWord(word: string): boolean {
  return word.length > 1 && word.startsWith('-')
}

/** The name of a simple command's program, without its folder. */
export function programOf([first = '']: readonly string[]): string {
  return first.replace(/^.*[\\/]/s, '').replace(/\.(exe|com|cmd|bat|ps1)$/i, '')
}

/** Whether it is a well-known program whose output is the content of its files. */
export function printsFiles(words: readonly string[]): boolean {
  return PRINTS_FILES.test(programOf(words))
}

/** The arguments that a well-known program changes on disk. Any other program may write too. */
export function pathsWrittenBy(words: readonly string[]): string[] {
  const program = programOf(words)
  const args = words.slice(1)
  const isText = (index: number): boolean =>
    program.includes('-') && GIVES_TEXT.some((parameter) => namesParameter(args[index - 1] ?? '', parameter))
  const operands = args.filter((word, index) => !isOptionWord(word) && !isText(index))
  const valuesOf = (option: RegExp): string[] => args.filter((_, index) => option.test(args[index - 1] ?? ''))

  if (WRITES_EVERY_OPERAND.test(program)) return operands
  if (WRITES_LAST_OPERAND.test(program)) {
    const folders = program === 'cp' ? valuesOf(/^-t$/) : valuesOf(/^-Des\w*$/i)
    const target = folders[0] ?? operands.at(-1)
    const intoFolder = !/[^/.]\.\w+$/.test(target ?? '')
    const sources = intoFolder ? operands.filter((operand) => operand !== target) : []
    return target ? [target, ...sources.map((source) => `${target}/${source.split(/[\\/]/).at(-1)}`)] : []
  }
  if (program === 'sed' || program === 'perl')
    return args.some((word) => /^(-[a-z]*i|--in-place)/i.test(word)) ? operands : []
  if (program === 'curl' || program === 'wget' || program === 'sort') return valuesOf(/^(-[a-z]*o|--output)$/i)
  if (program.startsWith('Invoke-')) return valuesOf(/^-OutF\w*$/i)
  if (program === 'dd') return args.filter((word) => word.startsWith('of=')).map((word) => word.slice('of='.length))
  if (program === 'find') return args.includes('-delete') ? operands : []
  return []
}

export function changesFolder([program = '']: readonly string[]): boolean {
  return CHANGES_FOLDER.test(program)
}

/** Every folder that the commands may run in, relative to where they start, which is `.`. */
export function foldersVisited(commands: readonly string[][]): string[] {
  const folders = ['.']
  for (const [, ...args] of commands.filter(changesFolder)) {
    const target = args.find((word) => !isOptionWord(word)) ?? '~'
    // A `cd` may fail or sit in a subshell, so a relative one can start from any folder before it.
    if (target === '-' || folders.length > 32) folders.push(UNKNOWN_TEXT)
    else folders.push(...(ABSOLUTE.test(target) ? [target] : folders.map((folder) => `${folder}/${target}`)))
  }
  return folders
}

/** A path as a command in `folder` would reach it. */
export function pathFrom(folder: string, path: string): string {
  return ABSOLUTE.test(path) ? path : `${folder}/${path}`
}

/** Makes a word that stands for exactly this text. */
export function quoteFor(dialect: 'bash' | 'powershell'): (text: string) => string {
  return (text) => {
    if (text.includes('\0')) throw new Error('An argument cannot contain a NUL character.')
    return `'${dialect === 'bash' ? text.replaceAll("'", String.raw`'\''`) : text.replaceAll(/['‘’‚‛]/g, '$&$&')}'`
  }
}
