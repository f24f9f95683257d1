import { createRequire } from 'node:module'
import { setFlagsFromString } from 'node:v8'
import type * as TreeSitter from 'web-tree-sitter'
import type { ParsedCommand } from '#sdk'
import { isKnownWord, programOf, UNKNOWN_TEXT } from '#sdk/shared'
import { type KnownVariables, wordOf } from './bash-words.ts'
import { isNodeMisread, isSourceMisread, lastCommandOf, lostDashAfter } from './misreadings.ts'

type Node = TreeSitter.Node

/** Syntax that does nothing but run the commands in it. Anything else makes a line opaque. */
const PLAIN_SYNTAX = new Set(
  `program list pipeline subshell compound_statement negated_command redirected_statement comment
  command command_name command_substitution process_substitution
  file_redirect file_descriptor herestring_redirect heredoc_redirect heredoc_start heredoc_body heredoc_content heredoc_end
  word number string string_content raw_string ansi_c_string concatenation brace_expression
  simple_expansion expansion variable_name special_variable_name`.split(/\s+/),
)

/** Builtins that run text as code, or change what later words mean. */
const CHANGES_THE_SHELL =
  /^(eval|source|\.|exec|trap|alias|hash|enable|builtin|command|shopt|read|mapfile|readarray|let|coproc|popd)$/
const HARMLESS_DEVICE = /^\/dev\/(null|stdin|stdout|stderr)$/

export type BashParser = (command: string) => ParsedCommand

export async function loadBashParser(variables: KnownVariables): Promise<BashParser> {
  // The grammar's lexer is one huge function, and optimising it would cost V8 half a gigabyte.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up')
  // The packaged app ships only the CommonJS build.
  const load = createRequire(import.meta.url)
  const { Parser, Language } = load('web-tree-sitter') as typeof TreeSitter
  await Parser.init()
  const parser = new Parser()
  parser.setLanguage(await Language.load(load.resolve('tree-sitter-bash/tree-sitter-bash.wasm')))

  return (command) => {
    const tree = parser.parse(command)
    if (!tree) return { commands: [[UNKNOWN_TEXT]], reads: [], writes: [], opaque: true }
    try {
      return takeApart(tree.rootNode, command, variables)
    } finally {
      tree.delete()
    }
  }
}

function takeApart(root: Node, source: string, variables: KnownVariables): ParsedCommand {
  const parsed: ParsedCommand = { commands: [], reads: [], writes: [], opaque: false }
  const word = (node: Node): string => wordOf(node, variables)
  const wordsByCommand = new Map<number | undefined, string[]>()
  let misread = isSourceMisread(root, source)

  function addCommand(node: Node): void {
    const nodes = [...node.childrenForFieldName('name'), ...node.childrenForFieldName('argument')]
    const words = [...nodes.map(word), ...(lostDashAfter(node, source) ? ['-'] : [])]
    misread ||= nodes.some((each, index) => each.startIndex === nodes[index - 1]?.endIndex)
    wordsByCommand.set(node.id, words)
    parsed.commands.push(words)
  }

  /** In `git >log push`, the grammar gives `push` to the redirection. */
  function addLateArguments(redirect: Node, late: Node[]): void {
    if (late.length === 0) return
    const words = wordsByCommand.get(commandRedirectedBy(redirect)?.id)
    words?.push(...late.map(word))
    misread ||= !words
  }

  function addRedirection(node: Node): void {
    const operator = node.children.find((child) => !child.isNamed)?.type ?? ''
    const [destination, ...late] = node.childrenForFieldName('destination')
    addLateArguments(node, late)
    if (!destination || destination.type === 'process_substitution') return
    const path = word(destination)
    if (HARMLESS_DEVICE.test(path) || (operator.endsWith('&') && /^(\d+|-)$/.test(path))) return
    parsed.opaque ||= !isKnownWord(path) || /[*?[]|^~[^/]|^\/dev\//.test(path)
    parsed[operator.includes('>') ? 'writes' : 'reads'].push(path)
  }

  const waiting = [root]
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    parsed.opaque ||= !PLAIN_SYNTAX.has(node.type) || isComputed(node)
    misread ||= isNodeMisread(node, source)
    if (node.type === 'command') addCommand(node)
    if (node.type === 'file_redirect') addRedirection(node)
    if (node.type === 'heredoc_redirect') addLateArguments(node, node.childrenForFieldName('argument'))
    // A path kept in a variable is there to be used.
    if (node.type === 'variable_assignment' || node.type === 'for_statement') {
      parsed.reads.push(...node.childrenForFieldName('value').map(word))
    }
    waiting.push(...node.namedChildren.toReversed())
  }
  parsed.opaque ||= parsed.commands.some(isIndirect)
  return misread ? { ...parsed, commands: [...parsed.commands, [UNKNOWN_TEXT]], opaque: true } : parsed
}

function isIndirect(words: string[]): boolean {
  const [first = '', ...args] = words
  if (first === 'command' && args[0] === '-v') return false
  if (!isKnownWord(first) || /[*?[]/.test(first) || CHANGES_THE_SHELL.test(first)) return true
  return /^(printf|test)$/.test(programOf(words)) && args.includes('-v')
}

/** `${name}` only gives a value and `{ …; }` only groups. Their other forms can assign and evaluate. */
function isComputed({ type, text }: Node): boolean {
  if (type === 'expansion') return !/^\s*\$\{\w+\}$/.test(text)
  return type === 'compound_statement' && text.startsWith('((')
}

function commandRedirectedBy(redirect: Node): Node | undefined {
  const statement = redirect.parent?.type === 'heredoc_redirect' ? redirect.parent.parent : redirect.parent
  const body = statement?.childForFieldName('body')
  const command = body && lastCommandOf(body)
  return command?.type === 'command' ? command : undefined
}
