// Office's equations (OMML) as LaTeX.
import { child, findAll, prefixed, type XmlNode } from './xml.ts'

// oxfmt-ignore
const OPERATORS: Record<string, string> = {
  '∑': 'sum', '∏': 'prod', '∐': 'coprod', '∫': 'int', '∬': 'iint', '∭': 'iiint', '∮': 'oint', '⋃': 'bigcup',
  '⋂': 'bigcap', '⋁': 'bigvee', '⋀': 'bigwedge',
}
// oxfmt-ignore
const ACCENTS: Record<string, string> = {
  '\u0300': 'grave', '\u0301': 'acute', '\u0302': 'hat', '\u0303': 'tilde', '\u0304': 'bar', '\u0305': 'bar',
  '\u0306': 'breve', '\u0307': 'dot', '\u0308': 'ddot', '\u030C': 'check', '\u20D7': 'vec', '⏞': 'overbrace',
  '⏟': 'underbrace',
}
const FUNCTION = /^(?:(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|log|ln|lg|exp|lim|max|min|det|gcd)$/

export function equationOf(math: XmlNode): string {
  const latex = latexOf(math).trim()
  return latex && `$${latex}$`
}

function latexOf(node: XmlNode | undefined): string {
  return (node?.children ?? []).map(elementOf).join('')
}

function elementOf(node: XmlNode): string {
  const { name, children } = node
  const part = (named: string): string => latexOf(child(node, named)).trim()
  const each = (parent: XmlNode, named = 'e'): XmlNode[] => parent.children.filter((one) => one.name === named)
  const setting = (named: string): string | undefined => prefixed(child(node, `${name}Pr`, named), 'val')
  const scripts = (): string => (part('sub') && `_{${part('sub')}}`) + (part('sup') && `^{${part('sup')}}`)
  const base = (): string => (/^(.|\d+|\\[a-z]+|\\left.*\\right.)$/u.test(part('e')) ? part('e') : `{${part('e')}}`)
  const accented = (sign: string, place = 'overset'): string =>
    ACCENTS[sign] ? `\\${ACCENTS[sign]}{${part('e')}}` : `\\${place}{${sign}}{${part('e')}}`
  switch (name) {
    case 'r':
      return runOf(node)
    case 'f':
      if (setting('type') === 'noBar') return `{${part('num')} \\atop ${part('den')}}`
      return `\\frac{${part('num')}}{${part('den')}}`
    case 'sSup':
    case 'sSub':
    case 'sSubSup':
      return base() + scripts()
    case 'sPre':
      return `{}${scripts()}${base()}`
    case 'rad':
      return `\\sqrt${part('deg') && `[${part('deg')}]`}{${part('e')}}`
    case 'nary': {
      const sign = setting('chr') ?? '∫'
      return `${OPERATORS[sign] ? `\\${OPERATORS[sign]}` : sign}${scripts()}{${part('e')}}`
    }
    case 'd': {
      const fence = (sign: string): string => escapedSigns(sign).replace('‖', '\\|') || '.'
      const inner = each(node)
        .map(latexOf)
        .join(setting('sepChr') ?? '|')
      return `\\left${fence(setting('begChr') ?? '(')}${inner}\\right${fence(setting('endChr') ?? ')')}`
    }
    case 'func':
      return `${part('fName')}{${part('e')}}`
    case 'limLow':
      return `${base()}_{${part('lim')}}`
    case 'limUpp':
      return `\\overset{${part('lim')}}{${part('e')}}`
    case 'acc':
      return accented(setting('chr') ?? '\u0302')
    case 'groupChr':
      return accented(setting('chr') ?? '⏟', setting('pos') === 'top' ? 'overset' : 'underset')
    case 'bar':
      return `\\${setting('pos') === 'top' ? 'overline' : 'underline'}{${part('e')}}`
    case 'borderBox':
      return `\\boxed{${part('e')}}`
    case 'm': {
      const rows = each(node, 'mr').map((row) => each(row).map(latexOf).join(' & '))
      return `\\begin{matrix}${rows.join(' \\\\ ')}\\end{matrix}`
    }
    case 'eqArr':
      return `\\begin{aligned}${each(node).map(latexOf).join(' \\\\ ').replaceAll('\\&', '&')}\\end{aligned}`
    default:
      return name.endsWith('Pr') || name === 'del' || children.length === 0 ? '' : latexOf(node)
  }
}

function runOf(run: XmlNode): string {
  const text = findAll(run, 't', 'del')
    .map((each) => (each.name === 't' ? each.text : ''))
    .join('')
    // PowerPoint stores italic letters as characters of their own.
    .replaceAll(/[\u{1D400}-\u{1D7FF}ℎ]/gu, (letter) => letter.normalize('NFKC'))
    .replaceAll(/[\u200B\u2061-\u2064]/g, '')
  if (FUNCTION.test(text)) return `\\${text} `
  return findAll(run, 'nor').length > 0 ? `\\text{${escapedSigns(text)}}` : escapedSigns(text)
}

function escapedSigns(text: string): string {
  return text.replaceAll(/[\\{}%$#&_]/g, (sign) => (sign === '\\' ? '\\backslash ' : `\\${sign}`))
}
