import { SaxesParser } from 'saxes'

/** An element that knows where it stands in its source, so that an edit can leave the rest as it is. */
export interface XmlNode {
  /** Without its prefix. */
  name: string
  /** Such as `w:`, or empty. */
  prefix: string
  attributes: Record<string, string>
  children: XmlNode[]
  text: string
  start: number
  /** Where its opening tag ends. */
  inner: number
  end: number
}

/** `take` sees each element as it closes. One that it takes is left out of the tree, which keeps a big sheet small. */
export function parseXml(source: string, take?: (node: XmlNode) => boolean): XmlNode {
  const parser = new SaxesParser()
  const top = { children: [] as XmlNode[], text: '' } as XmlNode
  const open = [top]
  const addText = (text: string): void => void (open.at(-1)!.text += text)
  parser.on('opentag', ({ name, attributes }) => {
    const inner = parser.position
    const prefix = name.slice(0, name.indexOf(':') + 1)
    const start = source.lastIndexOf('<', inner - 1)
    open.push({ name: name.slice(prefix.length), prefix, attributes, children: [], text: '', start, inner, end: inner })
  })
  parser.on('text', addText)
  parser.on('cdata', addText)
  parser.on('closetag', () => {
    const node = open.pop()!
    node.end = parser.position
    if (!take?.(node)) open.at(-1)!.children.push(node)
  })
  parser.write(source).close()
  return top.children[0]!
}

/** The first element along a path of names. */
export function child(node: XmlNode | undefined, ...path: string[]): XmlNode | undefined {
  return path.reduce((parent, name) => parent?.children.find((each) => each.name === name), node)
}

/** The outermost elements of these names. A `Fallback` repeats what stands beside it, so it is passed over. */
export function findAll(node: XmlNode | undefined, ...names: string[]): XmlNode[] {
  return (node?.children ?? []).flatMap((each) =>
    names.includes(each.name) ? [each] : each.name === 'Fallback' ? [] : findAll(each, ...names),
  )
}

/** An attribute that has a prefix, whichever that is. */
export function prefixed(node: XmlNode | undefined, name: string): string | undefined {
  return Object.entries(node?.attributes ?? {}).find(([key]) => key.endsWith(`:${name}`))?.[1]
}

export function isOn(value: string | undefined): boolean {
  return value === '1' || value === 'true'
}

export interface Splice {
  start: number
  end: number
  text: string
}

/** Splices must not overlap. Those at one position keep their order. */
export function spliced(source: string, splices: Splice[]): string {
  let result = ''
  let position = 0
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(position, start) + text
    position = end
  }
  return result + source.slice(position)
}

/** Without what XML cannot hold, such as the escape codes of a terminal. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\t\n]|[\p{Cs}\uFFFE\uFFFF]/gu, '')
}

export function escaped(text: string): string {
  return printable(text).replaceAll(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`)
}

export function tag(name: string, attributes: Record<string, string | number | undefined> = {}, content = ''): string {
  const pairs = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escaped(String(value))}"`,
  )
  return `<${name}${pairs.join('')}${content ? `>${content}</${name}>` : '/>'}`
}

/** The source between an element's tags. */
export function innerOf(source: string, { inner, end }: XmlNode): string {
  return inner === end ? '' : source.slice(inner, source.lastIndexOf('<', end - 1))
}

/** An element written anew, with some attributes changed. */
export function rewritten(node: XmlNode, attributes: Parameters<typeof tag>[1], content: string): Splice {
  return {
    start: node.start,
    end: node.end,
    text: tag(node.prefix + node.name, { ...node.attributes, ...attributes }, content),
  }
}
