// The texts that a source file can produce, written as the catalogue writes them.
import { type ESTree, parseSync } from 'vite'

type Node = ESTree.Node

export interface SourceText {
  text: string
  line: number
  /** The calls, properties and declarations around it, innermost first: `BridleError()`, `title:`, `PROMPT=`, `tool{}`. */
  within: string[]
}

const VALUE = '\0'

function isText(node: Node): boolean {
  if (node.type === 'BinaryExpression') return node.operator === '+' && (isText(node.left) || isText(node.right))
  return node.type === 'TemplateLiteral' || (node.type === 'Literal' && typeof node.value === 'string')
}

/** A choice between words, such as a plural, gives a text for each. Whatever else is put in is a value. */
function variantsOf(node: Node, values: Set<Node>): string[] {
  const join = (...parts: string[][]): string[] =>
    parts.reduce((all, next) => all.flatMap((a) => next.map((b) => a + b)))
  if (node.type === 'ConditionalExpression' && (isText(node.consequent) || isText(node.alternate))) {
    values.add(node.test)
    return [node.consequent, node.alternate].flatMap((branch) => variantsOf(branch, values))
  }
  if (isText(node)) {
    if (node.type === 'Literal') return [String(node.value)]
    if (node.type === 'BinaryExpression') return join(variantsOf(node.left, values), variantsOf(node.right, values))
    const { quasis, expressions } = node as ESTree.TemplateLiteral
    return join(
      ...quasis.flatMap(({ value }, at) => [
        [value.cooked ?? ''],
        expressions[at] ? variantsOf(expressions[at], values) : [''],
      ]),
    )
  }
  values.add(node)
  return [VALUE]
}

function labelOf(node: Node, source: string): string[] {
  const nameOf = ({ start, end }: ESTree.Span): string =>
    /[\w$]*(?=['"]?$)/.exec(source.slice(Math.max(start, end - 40), end))![0]
  if (node.type === 'CallExpression' || node.type === 'NewExpression') return [`${nameOf(node.callee)}()`]
  if (node.type === 'ObjectExpression') {
    const keys = node.properties.map((each) => each.type === 'Property' && nameOf(each.key))
    return keys.includes('parameters') || (keys.includes('name') && keys.includes('execute')) ? ['tool{}'] : []
  }
  if (node.type === 'Property') return [`${nameOf(node.key)}:`]
  if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier') return [`${node.id.name}=`]
  return []
}

export function textsIn(path: string, source: string): SourceText[] {
  const texts: SourceText[] = []
  function visit(node: Node, within: string[]): void {
    if (node.type === 'TSLiteralType') return
    if (!isText(node)) {
      const inner = [...labelOf(node, source), ...within]
      const children = node.type === 'Property' ? [node.value] : Object.values(node).flat()
      for (const child of children) if (child?.type) visit(child, inner)
      return
    }
    const values = new Set<Node>()
    const line = source.slice(0, node.start).split('\n').length
    for (const variant of new Set(variantsOf(node, values))) {
      let index = 0
      texts.push({ text: variant.replaceAll(VALUE, () => `{{${index++}}}`), line, within })
    }
    for (const value of values) visit(value, within)
  }
  visit(parseSync(path, source, { preserveParens: false }).program, [])
  return texts
}
