// The grammar was made for editors, and in a few corners it splits a line otherwise than bash does.
import type { Node } from 'web-tree-sitter'

const BLANK = /^(?:[ \t\n]|\\\n)*$/
const BLANK_WITHIN_LINE = /^(?:[ \t]|\\\n)*$/
const ONE_LINE = /^(command|redirected_statement|file_redirect|herestring_redirect|negated_command)$/
const LITERAL_GAPS = /^(string|heredoc_body|heredoc_redirect|expansion)$/

export function isSourceMisread(root: Node, source: string): boolean {
  const margins = source.slice(0, root.firstChild?.startIndex) + source.slice(root.lastChild?.endIndex)
  // A backslash at the end of a line joins the words around it.
  return root.hasError || !BLANK.test(margins) || /[^ \t\n](?:\\\n)+[^ \t\n]/.test(source) || /[\r\v\f]/.test(source)
}

export function isNodeMisread(node: Node, source: string): boolean {
  return skipsText(node, source) || swallowsSyntax(node)
}

/** The grammar loses the `-` of `python3 - <<EOF`, which is too common to give up on. */
export function lostDashAfter({ type, endIndex }: Node, source: string): string {
  return (type === 'command' && /^ -(?= +\d*[<>])/.exec(source.slice(endIndex, endIndex + 16))?.[0]) || ''
}

/** Whether the grammar passed over something between a node's parts that is more than a blank to bash. */
function skipsText({ type, children }: Node, source: string): boolean {
  if (LITERAL_GAPS.test(type)) return false
  const blank = ONE_LINE.test(type) ? BLANK_WITHIN_LINE : BLANK
  return children.slice(0, -1).some((child, index) => {
    const from = child.endIndex + lostDashAfter(lastCommandOf(child), source).length
    return !blank.test(source.slice(from, children[index + 1]?.startIndex))
  })
}

/** The part of a list or pipeline that a redirection after it belongs to. */
export function lastCommandOf(node: Node): Node {
  return /^(list|pipeline|negated_command)$/.test(node.type) && node.lastNamedChild
    ? lastCommandOf(node.lastNamedChild)
    : node
}

/** Whether the grammar took as plain text what bash takes as syntax, or the other way round. */
function swallowsSyntax(node: Node): boolean {
  switch (node.type) {
    case 'word': {
      const unescaped = node.text.replaceAll(/\\[^\n]/g, '')
      const inBraces = (): boolean => [node.parent, node.parent?.parent].some((outer) => outer?.type === 'expansion')
      return /`|\$[([]/.test(unescaped) || (/[ \t\n]/.test(unescaped) && !inBraces())
    }
    case 'file_descriptor':
      return !/^\d+$/.test(node.text)
    case 'simple_expansion':
      return /\s/.test(node.text.trim())
    case 'negated_command':
      return !/^![ \t]/.test(node.text)
    case 'command_substitution':
      return node.text.trimStart().startsWith('`') && node.text.includes('\\')
    case 'heredoc_redirect':
      return !endsAsInBash(node)
    case 'heredoc_body': {
      if (/['"\\]/.test(delimiterOf(node.parent))) return false
      const substitutions = node.text.replaceAll(/\\./gs, '').match(/`|\$[([]/g) ?? []
      return substitutions.length > node.descendantsOfType('command_substitution').length
    }
    default:
      return false
  }
}

function delimiterOf(heredoc: Node | null): string {
  return heredoc?.children.find(({ type }) => type === 'heredoc_start')?.text ?? ''
}

/** A here-document ends at the first line that is its delimiter and nothing else. */
function endsAsInBash(heredoc: Node): boolean {
  const delimiter = delimiterOf(heredoc).replaceAll(/['"\\]/g, '')
  const lines = heredoc.text
    .split('\n')
    .map((line) => (heredoc.text.startsWith('<<-') ? line.replace(/^\t+/, '') : line))
  return lines.indexOf(delimiter) === lines.length - 1
}
