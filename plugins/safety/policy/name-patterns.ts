import { domainToASCII } from 'node:url'
import {
  cmdletNamed,
  isCmdlet,
  isKnownWord,
  isOptionWord,
  literalPattern,
  namesParameter,
  programOf,
} from '#sdk/shared'

/** `*` stands for any text. */
export function matchesName(pattern: string, name: string): boolean {
  const parts = pattern.split('*').map(literalPattern)
  return new RegExp(`^${parts.join('.*')}$`, 's').test(name)
}

/** A host covers its subdomains, on any port. */
export function matchesHost(pattern: string, host: string): boolean {
  const [denied, actual] = [bareHost(pattern), bareHost(host)]
  return matchesName(denied, actual) || matchesName(`*.${denied}`, actual)
}

function bareHost(address: string): string {
  const host = address
    .replace(/^\w+:\/\//, '')
    .replace(/[/?#].*$/s, '')
    .replace(/^.*@/, '')
    .replace(/\.?(:\d+)?$/, '')
  return domainToASCII(host) || host.toLowerCase()
}

/**
 * Whether a simple command is, or may turn out to be, the one that a pattern names. The pattern's operands must
 * come first and in order, options aside. Its options may be anywhere, and `-rf` is also `-f -r`.
 */
export function matchesCommand(pattern: string, words: string[]): boolean {
  const [program = '', ...wanted] = pattern.split(/\s+/).map((word) => word.replace(/^(['"])(.*)\1$/, '$2'))
  if (!isKnownWord(programOf(words))) return true
  if (!matchesProgram(programOf([program]), programOf(words))) return false
  if (wanted.at(-1) === '*') wanted.pop()
  const args = words.slice(1)
  const operands = wanted.filter((word) => !isOptionWord(word))
  const has = isCmdlet(programOf(words)) ? hasParameter : hasOption
  return wanted.filter(isOptionWord).every((option) => has(args, option)) && startsWithOperands(args, operands)
}

/** A cmdlet goes by its aliases too. In version 5.1, `curl` and `wget` are among them. */
function matchesProgram(pattern: string, program: string): boolean {
  const cmdletOf = (name: string): string | undefined => cmdletNamed(/^(curl|wget)$/i.test(name) ? 'iwr' : name)
  const isAlias = isCmdlet(program) ? cmdletOf(pattern) === program : isCmdlet(pattern) && cmdletOf(program) === pattern
  return isAlias || matchesName(pattern.toLowerCase(), program.toLowerCase())
}

/** `-rf` is also `-Recurse -Force`. */
function hasParameter(args: string[], option: string): boolean {
  const has = (wanted: string): boolean =>
    args.some((word) => !isKnownWord(word) || namesParameter(word, wanted) || namesParameter(wanted, word))
  return (
    has(option) ||
    (/^-[a-z]{2,3}$/.test(option) &&
      option
        .slice(1)
        .split('')
        .every((letter) => has(`-${letter}`)))
  )
}

function hasOption(args: string[], option: string): boolean {
  if (args.some((word) => !isKnownWord(word) || matchesName(option, word.replace(/=.*/s, '')) || word === option))
    return true
  const letters = args.filter((word) => /^-[a-z]+$/i.test(word)).join('')
  return /^-[a-z]+$/i.test(option) && option.split('').every((letter) => letters.includes(letter))
}

function startsWithOperands(args: string[], [operand, ...rest]: string[]): boolean {
  if (operand === undefined) return true
  return firstOperandCandidates(args).some((index) => {
    const word = args[index] ?? ''
    return !isKnownWord(word) || (matchesName(operand, word) && startsWithOperands(args.slice(index + 1), rest))
  })
}

/** Where the first operand may be, given that a word after an option may be that option's value. */
export function firstOperandCandidates(args: string[]): number[] {
  const candidates: number[] = []
  for (const [index, word] of args.entries()) {
    if (isOptionWord(word)) continue
    candidates.push(index)
    if (!isOptionWord(args[index - 1] ?? '')) break
  }
  return candidates
}
