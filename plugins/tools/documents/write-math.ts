// LaTeX as an equation of Word's own. KaTeX parses it, and its MathML is put into OMML.
import katex from 'katex'
import { messageOf } from '#sdk/errors'
import { type Tex, withPercentSigns } from '#sdk/ui/markdown-formulas'
import { refused } from './formats.ts'
import { escaped, findAll, parseXml, tag, type XmlNode } from './xml.ts'

const LARGE_OPERATOR = /^[∑∏∐∫∬∭∮∯∰⋀⋁⋂⋃⨀⨁⨂⨄⨆]$/
const ENDS_OPERAND = /^[=<>≤≥≠≈≡+−±→⇒,]$/
const SCRIPTED = /^m(sub|sup|subsup|under|over|underover)$/
/** Word wants the combining form of an accent. */
const ACCENTS: Record<string, string> = {
  '^': '\u0302',
  '~': '\u0303',
  ˉ: '\u0305',
  '˙': '\u0307',
  '¨': '\u0308',
  ˇ: '\u030C',
  '˘': '\u0306',
  ˊ: '\u0301',
  ˋ: '\u0300',
  '→': '\u20D7',
  '←': '\u20D6',
}
const STYLES: Record<string, string> = { normal: 'p', bold: 'b', italic: 'i', 'bold-italic': 'bi' }
const ALPHABETS = ['double-struck', 'script', 'fraktur', 'sans-serif', 'monospace']
const MATH_FONT = '<w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/>'

/** LibreOffice shows an error for an operator or a place that has no operand. */
const NOTHING = '<m:r><m:rPr><m:nor/></m:rPr><m:t>\u200B</m:t></m:r>'
const BINARY = /^[^\p{L}\d,.;:!?′…⋯()[\]{}\u2061]$/u
const CLOSERS: Record<string, string> = {
  '(': ')]',
  '[': '])',
  '{': '}',
  '⟨': '⟩',
  '⌊': '⌋',
  '⌈': '⌉',
  '∣': '∣',
  '∥': '∥',
}

const val = (name: string, value: string | number): string => tag(`m:${name}`, { 'm:val': value })
const part = (name: string, node: XmlNode | undefined): string => tag(`m:${name}`, {}, rowXml(node ? [node] : []))
const built = (name: string, properties: string, content: string): string =>
  tag(`m:${name}`, {}, (properties && tag(`m:${name}Pr`, {}, properties)) + content)

export function equationXml({ tex, display }: Tex): string {
  try {
    const mathml = katex.renderToString(withPercentSigns(tex), {
      output: 'mathml',
      displayMode: display,
      strict: 'ignore',
      trust({ command }) {
        throw new Error(command)
      },
    })
    const equation = tag('m:oMath', {}, converted(findAll(parseXml(mathml), 'semantics')[0]!))
    return display ? tag('m:oMathPara', {}, equation) : equation
  } catch (error) {
    const reason = error instanceof katex.ParseError ? error.rawMessage : messageOf(error)
    throw refused(
      `the equation ${tex.slice(0, 80)} cannot be set (${reason}). Correct it, or write \\$ for a dollar sign.`,
    )
  }
}

function converted(node: XmlNode): string {
  const { name, attributes, children } = node
  const [first, second, third] = children
  switch (name) {
    case 'mi':
    case 'mn':
    case 'mo':
    case 'mtext':
      return children.length > 0 ? rowXml(children) : runXml(node)
    case 'mspace':
      if (attributes.linebreak || attributes.mathbackground) throw new Error(attributes.linebreak ? '\\\\' : '\\rule')
      return Number.parseFloat(attributes.width ?? '') > 0
        ? runXml({ ...node, text: Number.parseFloat(attributes.width!) < 1 ? '\u2005' : '\u2003' })
        : ''
    case 'mfrac':
      return built(
        'f',
        Number.parseFloat(attributes.linethickness ?? '') === 0 ? val('type', 'noBar') : '',
        part('num', first) + part('den', second),
      )
    case 'msqrt':
      return built('rad', val('degHide', 1), `<m:deg/>${tag('m:e', {}, rowXml(children))}`)
    case 'mroot':
      return built('rad', '', part('deg', second) + part('e', first))
    case 'msub':
      return built('sSub', '', part('e', first) + part('sub', second))
    case 'msup':
      return built('sSup', '', part('e', first) + part('sup', second))
    case 'msubsup':
      return built('sSubSup', '', part('e', first) + part('sub', second) + part('sup', third))
    case 'mover':
    case 'munder':
      return markedXml(node)
    case 'munderover':
      return built(
        'limUpp',
        '',
        tag('m:e', {}, built('limLow', '', part('e', first) + part('lim', second))) + part('lim', third),
      )
    case 'mtable':
      return tableXml(node)
    case 'menclose': {
      const { notation = '' } = attributes
      const sides = notation === 'box' ? [] : ['hideTop', 'hideBot', 'hideLeft', 'hideRight']
      const strikes = Object.entries({ horizontal: 'strikeH', updiagonal: 'strikeBLTR', downdiagonal: 'strikeTLBR' })
      const marks = strikes.filter(([key]) => notation.includes(key)).map(([, mark]) => mark)
      if (notation !== 'box' && marks.length === 0) throw new Error(notation)
      return built(
        'borderBox',
        [...sides, ...marks].map((each) => val(each, 1)).join(''),
        tag('m:e', {}, rowXml(children)),
      )
    }
    case 'mphantom':
      return built('phant', val('show', 0), tag('m:e', {}, rowXml(children)))
    case 'brackets':
      return bracketsXml(attributes.opens!, attributes.closes!, children)
    case 'annotation':
      return ''
    case 'semantics':
    case 'mrow':
    case 'mstyle':
    case 'mpadded':
    case 'mtd':
      if (attributes.mathcolor ?? attributes.mathbackground) throw new Error('\\color')
      return rowXml(children)
    default:
      throw new Error(name)
  }
}

function runXml({ name, text, attributes: { mathvariant } }: XmlNode): string {
  // The invisible sign after a function's name stands for a thin space.
  const shown = text.replaceAll('\u2061', '\u2009')
  const alphabet = ALPHABETS.find((each) => mathvariant?.includes(each))
  const isUpright = alphabet ?? (name !== 'mi' || Array.from(text).length > 1)
  const style = STYLES[mathvariant ?? ''] ?? (isUpright ? 'p' : 'i')
  // LibreOffice would take a name such as `lim`, or a lone bracket, for a command of its own.
  const look =
    name === 'mtext' || (!mathvariant && /^[a-z]{2,}$/i.test(text)) || /^[()[\]{}|∣∥#&%]$/.test(text)
      ? '<m:nor/>'
      : (alphabet ? val('scr', alphabet) : '') + val('sty', style)
  const font = MATH_FONT + (name === 'mtext' && style === 'b' ? '<w:b/>' : '')
  return (
    shown && `<m:r><m:rPr>${look}</m:rPr><w:rPr>${font}</w:rPr><m:t xml:space="preserve">${escaped(shown)}</m:t></m:r>`
  )
}

/** Brackets that pair up become one node, so that a script after them belongs to the whole. */
function paired(row: XmlNode[]): XmlNode[] {
  const nodes: XmlNode[] = []
  const opened: number[] = []
  for (const node of row) {
    const sign = SCRIPTED.test(node.name) ? node.children[0]! : node
    const text = sign.name === 'mtext' ? '' : sign.text
    const opener = nodes[opened.at(-1) ?? -1]?.text ?? ''
    if (!CLOSERS[opener]?.includes(text) || text.length !== 1) {
      if (sign === node && Object.hasOwn(CLOSERS, text) && !(text === '∣' && node.name === 'mo'))
        opened.push(nodes.length)
      nodes.push(node)
      continue
    }
    const inner = nodes.splice(opened.pop()!).slice(1)
    const group = { ...sign, name: 'brackets', text: '', attributes: { opens: opener, closes: text }, children: inner }
    nodes.push(sign === node ? group : { ...node, children: [group, ...node.children.slice(1)] })
  }
  return nodes
}

function bracketsXml(opens: string, closes: string, inner: XmlNode[]): string {
  const sign = (text: string): string => text.replace('∣', '|').replace('∥', '‖')
  return built('d', val('begChr', sign(opens)) + val('endChr', sign(closes)), tag('m:e', {}, rowXml(inner)))
}

function rowXml(row: XmlNode[]): string {
  const [opens, closes] = [row[0], row.length > 1 ? row.at(-1) : undefined].map((node) =>
    node?.attributes.fence === 'true' ? node.text : undefined,
  )
  if (row.length > 1 && (opens ?? closes) !== undefined)
    return bracketsXml(
      opens ?? '',
      closes ?? '',
      row.slice(opens === undefined ? 0 : 1, closes === undefined ? undefined : -1),
    )
  const nodes = paired(row)
  const isOperator = (node?: XmlNode): boolean => node?.name === 'mo' && BINARY.test(node.text)
  let xml = nodes.length === 0 || (isOperator(nodes[0]) && !/[+−±]/.test(nodes[0]!.text)) ? NOTHING : ''
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at]!
    const sign = SCRIPTED.test(node.name) ? node.children[0]! : node
    if (sign.name !== 'mo' || !LARGE_OPERATOR.test(sign.text)) {
      xml += converted(node) + (isOperator(node) && at === nodes.length - 1 ? NOTHING : '')
      continue
    }
    // In Word, a sum or an integral holds what it applies to.
    const start = at + 1
    while (at + 1 < nodes.length && (at < start || !ENDS_OPERAND.test(nodes[at + 1]!.text))) at++
    xml += operatorXml(node, sign.text, rowXml(nodes.slice(start, at + 1)))
  }
  return xml
}

function operatorXml({ name, children }: XmlNode, sign: string, operand: string): string {
  const below = /sub|under/.test(name) ? children[1] : undefined
  const above = /sup|over/.test(name) ? children.at(-1) : undefined
  const properties = [
    val('chr', sign),
    val('limLoc', /under|over/.test(name) ? 'undOvr' : 'subSup'),
    below ? '' : val('subHide', 1),
    above ? '' : val('supHide', 1),
  ]
  return built('nary', properties.join(''), part('sub', below) + part('sup', above) + tag('m:e', {}, operand))
}

function markedXml({ name, attributes, children: [base, mark] }: XmlNode): string {
  const isOver = name === 'mover'
  const sign = mark?.name === 'mo' ? mark.text : ''
  const side = val('pos', isOver ? 'top' : 'bot')
  if (sign === '‾') return built('bar', side, part('e', base))
  if (attributes.accent === 'true') return built('acc', val('chr', ACCENTS[sign] ?? sign), part('e', base))
  if (/^[⏞⏟]$/.test(sign))
    return built('groupChr', val('chr', sign) + side + val('vertJc', isOver ? 'bot' : 'top'), part('e', base))
  return built(isOver ? 'limUpp' : 'limLow', '', part('e', base) + part('lim', mark))
}

function tableXml({ attributes, children: rows }: XmlNode): string {
  // An equation with a tag comes as a row as wide as the page.
  if (attributes.width)
    return rows[0]!.children
      .filter(({ children }) => children.length > 0)
      .map(converted)
      .filter(Boolean)
      .join(runXml({ ...rows[0]!, text: '\u2003\u2003' }))
  const cells = rows.map(({ children }) => children.filter((cell) => !cell.attributes.class))
  const count = Math.max(1, ...cells.map((row) => row.length))
  const aligns = (attributes.columnalign ?? 'center').trim().split(' ')
  const columns = Array.from({ length: count }, (_, column) =>
    tag('m:mc', {}, tag('m:mcPr', {}, val('count', 1) + val('mcJc', aligns[column] ?? aligns.at(-1)!))),
  )
  const content = cells.map((row) => tag('m:mr', {}, columns.map((_, column) => part('e', row[column])).join('')))
  return built('m', val('plcHide', 1) + tag('m:mcs', {}, columns.join('')), content.join(''))
}
