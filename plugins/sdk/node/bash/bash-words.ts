import type { Node } from 'web-tree-sitter'
import { UNKNOWN_TEXT } from '#sdk/shared'

/** Variables whose values may be filled in, because rules about paths depend on them. */
export type KnownVariables = ReadonlyMap<string, string | undefined>

/** The argument that bash would make of a node. Patterns such as `*.ts` and a leading `~` are left as they are. */
export function wordOf(node: Node, variables: KnownVariables): string {
  const join = (parts: Node[]): string => parts.map((part) => wordOf(part, variables)).join('')
  switch (node.type) {
    case 'word':
    case 'number':
      return node.text.replaceAll(/\\(.)/gs, '$1')
    case 'raw_string':
      return node.text.slice(1, -1)
    case 'ansi_c_string':
      return node.text.includes('\\') ? UNKNOWN_TEXT : node.text.slice(2, -1)
    case 'string':
      return doubleQuoted(node, variables)
    case 'command_name':
      return join(node.children)
    case 'concatenation':
      return hasBraceExpansion(node) ? UNKNOWN_TEXT : join(node.children)
    case 'simple_expansion':
    case 'expansion':
      return variables.get(node.text.trim().replace(/^\$\{?(\w+)\}?$/, '$1')) ?? UNKNOWN_TEXT
    default:
      return UNKNOWN_TEXT
  }
}

/** The grammar's pieces leave out line breaks, so the literal parts are cut from the source. */
function doubleQuoted(node: Node, variables: KnownVariables): string {
  const literal = (from: number, to?: number): string => node.text.slice(from, to).replaceAll(/\\([$`"\\])|\\\n/g, '$1')
  let word = ''
  let position = 1
  for (const part of node.namedChildren.filter(({ type }) => type !== 'string_content')) {
    const start = part.startIndex - node.startIndex + part.text.search(/\S/)
    word += literal(position, start) + wordOf(part, variables)
    position = part.endIndex - node.startIndex
  }
  return word + literal(position, -1)
}

function hasBraceExpansion({ children }: Node): boolean {
  const unquoted = children.map(({ type, text }) => (type === 'word' ? text : '_')).join('')
  return /\{.*(,|\.\.).*\}/s.test(unquoted)
}
