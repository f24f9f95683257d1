import type { Replacement } from './edit-arguments.ts'
import { refused } from './formats.ts'
import type { Edited } from './jobs.ts'
import type { OfficePackage } from './office-package.ts'
import { piecesOf, textOfPiece } from './read-docx.ts'
import { escaped, type Splice, spliced, tag, type XmlNode } from './xml.ts'

export function editDocx(file: OfficePackage, replacements: Replacement[]): Edited {
  const paths = [file.main, ...file.related(file.main, 'header', 'footer', 'footnotes', 'endnotes', 'comments')]
  const change = { before: '', after: '' }
  for (const replacement of replacements) {
    const { old, all } = replacement
    if (old === '') throw refused('"old" is empty.')
    let count = 0
    for (const path of paths) {
      const splices = paragraphsOf(file.xml(path)).flatMap(({ pieces, isCopy }) => {
        const text = pieces.map(textOfPiece).join('')
        const between = text.split(old)
        if (between.length === 1) return []
        if (!isCopy) {
          count += between.length - 1
          change.before += `${text}\n`
          change.after += `${between.join(replacement.new)}\n`
        }
        return splicesIn(pieces, text, replacement)
      })
      if (splices.length > 0) file.replace(path, spliced(file.source(path), splices))
    }
    const quoted = JSON.stringify(old.slice(0, 200))
    if (count === 0)
      throw refused(
        `${quoted} is not in it. Give exact text from one paragraph or cell, without the marks that read adds.`,
      )
    if (count > 1 && !all)
      throw refused(`${quoted} occurs ${count} times. Give more of the text around it, or set "all".`)
  }
  return { bytes: file.toBytes(), remarks: [], ...change }
}

/** Word stores a text box twice, once for old readers. Both are changed, and one is counted. */
function paragraphsOf(node: XmlNode, isCopy = false): { pieces: XmlNode[]; isCopy: boolean }[] {
  if (node.name === 'del') return []
  const inside = node.children.flatMap((each) => paragraphsOf(each, isCopy || node.name === 'Fallback'))
  return node.name === 'p' ? [{ pieces: piecesOf(node), isCopy }, ...inside] : inside
}

/** What the old and the new text share at their ends stays in its runs. The rest goes into the first run that it replaces. */
function splicesIn(pieces: XmlNode[], text: string, { old, new: fresh }: Replacement): Splice[] {
  const [from, to] = [Array.from(old), Array.from(fresh)]
  let head = ''
  while (from.length > 0 && from[0] === to[0]) {
    head += from.shift()
    to.shift()
  }
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop()
    to.pop()
  }
  const units = text.split('')
  for (let at = text.indexOf(old); at >= 0; at = text.indexOf(old, at + old.length)) {
    const start = at + head.length
    units.fill('', start, start + from.join('').length)
    if (from.length === 0 && head) units[start - 1] += to.join('')
    else units[start] = to.join('') + units[start]
  }
  let position = 0
  return pieces.flatMap((piece) => {
    const was = textOfPiece(piece)
    const now = units.slice(position, (position += was.length)).join('')
    return now === was ? [] : [{ start: piece.start, end: piece.end, text: runContent(piece.prefix, now) }]
  })
}

function runContent(prefix: string, text: string): string {
  const elements = text
    .split(/([\n\t])/)
    .filter(Boolean)
    .map((each) => {
      if (each === '\n' || each === '\t') return tag(prefix + (each === '\n' ? 'br' : 'tab'))
      return tag(`${prefix}t`, { 'xml:space': 'preserve' }, escaped(each))
    })
  return elements.join('')
}
