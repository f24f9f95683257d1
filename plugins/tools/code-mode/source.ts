// The model's code on its way into the isolate, and the way back from an error to its line.
import { Script } from 'node:vm'
import { transform } from 'sucrase'
import { type GuestScript, messageOf } from '#sdk'

const FILE = 'program.ts'
const PLACE = /program\.ts:(\d+)/g
const MAX_FRAMES = 3
const MAX_QUOTED_CHARS = 200
const NO_IMPORTS = 'A program cannot import or export. Use `tools`, and `return` the result.'

/** Every line stays where it was. Throws, with the line, if the code cannot be parsed. */
export function compile(code: string): GuestScript {
  const body = code.replace(/^(\s*)```\w*(\r?\n[^]*\n)```\s*$/, '$1$2')
  try {
    const wrapped = `'use strict'; globalThis.program = async function () {${body}\n}`
    const source = transform(wrapped, { transforms: ['typescript'], disableESTransforms: true }).code
    // Only parsed, never run here. It finds what Sucrase lets through, such as a name declared twice.
    void new Script(source, { filename: FILE })
    return { name: FILE, source }
  } catch (error) {
    const { loc, stack = '' } = error as Error & { loc?: { line: number } }
    const lines = code.split('\n')
    const line = Math.min(loc?.line ?? linesIn(stack)[0] ?? 1, lines.length)
    const hint = /^\s*(import|export)\b/.test(lines[line - 1]!) ? [NO_IMPORTS] : []
    const problem = `SyntaxError: ${messageOf(error).replace(/ \(\d+:\d+\)$/, '')}`
    throw new Error([problem, ...quote(code, [line]), ...hint, 'Nothing was run.'].join('\n'))
  }
}

/** The model's own lines in a stack trace, innermost first. */
export function locate(code: string, stack: string): string[] {
  return quote(code, [...new Set(linesIn(stack))].slice(0, MAX_FRAMES))
}

function linesIn(stack: string): number[] {
  return Array.from(stack.matchAll(PLACE), ([, line]) => Number(line))
}

function quote(code: string, numbers: number[]): string[] {
  const lines = code.split('\n')
  return numbers.map((number) => `  at line ${number}: ${lines[number - 1]?.trim().slice(0, MAX_QUOTED_CHARS) ?? ''}`)
}
