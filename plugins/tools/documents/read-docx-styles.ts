// What a paragraph or a run of a Word file takes from its styles and its list.
import { type List, type ListLevel, nextLabel } from './list-numbers.ts'
import { inFont, type Run, scriptNamed } from './marks.ts'
import type { OfficePackage } from './office-package.ts'
import type { Content } from './parts.ts'
import { child, findAll, prefixed, type XmlNode } from './xml.ts'

const DEPTHS = [0, 1, 2, 3, 4, 5, 6, 7, 8]

export interface WordStyles {
  /** It counts the items of lists, so it is asked once for each paragraph, in order. */
  roleOf(paragraph: XmlNode): Pick<Content, 'level' | 'item' | 'label'>
  styled(text: string, run: XmlNode | undefined, paragraph: XmlNode): Run
}

export function valueAt(node: XmlNode | undefined, ...path: string[]): string | undefined {
  return prefixed(child(node, ...path), 'val')
}

function isSet(flag: XmlNode | undefined): boolean {
  return flag !== undefined && !/^(0|false|off)$/.test(prefixed(flag, 'val') ?? '')
}

export function stylesOf(file: OfficePackage): WordStyles {
  const byId = (root: XmlNode | undefined, name: string, id: string): Map<string | undefined, XmlNode> =>
    new Map(findAll(root, name).map((node) => [prefixed(node, id), node]))
  const styles = byId(file.relatedXml(file.main, 'styles'), 'style', 'styleId')
  const numbering = file.relatedXml(file.main, 'numbering')
  const [instances, definitions] = [byId(numbering, 'num', 'numId'), byId(numbering, 'abstractNum', 'abstractNumId')]
  const lists = new Map<string, List & { styleIds: (string | undefined)[] }>()
  const counts = new Map<XmlNode | undefined, List['counts']>()

  /** A style, then those that it is based on. Their ids differ by language, but their names do not. */
  function lineage(id = ''): XmlNode[] {
    const found: XmlNode[] = []
    let style = styles.get(id)
    for (; style && !found.includes(style); style = styles.get(valueAt(style, 'basedOn') ?? '')) found.push(style)
    return found
  }

  function listOf(id: string): List & { styleIds: (string | undefined)[] } {
    if (lists.has(id)) return lists.get(id)!
    const definitionOf = (numId?: string): XmlNode | undefined =>
      definitions.get(valueAt(instances.get(numId), 'abstractNumId'))
    const link = valueAt(definitionOf(id), 'numStyleLink')
    const definition = definitionOf(link ? valueAt(styles.get(link), 'pPr', 'numPr', 'numId') : id)
    const [own, overrides] = [byId(definition, 'lvl', 'ilvl'), byId(instances.get(id), 'lvlOverride', 'ilvl')]
    const nodes = DEPTHS.map((depth) => child(overrides.get(`${depth}`), 'lvl') ?? own.get(`${depth}`))
    const starts = DEPTHS.map((depth) => valueAt(overrides.get(`${depth}`), 'startOverride'))
    if (!counts.has(definition)) counts.set(definition, [])
    const list = {
      levels: nodes.map((node, depth) => node && levelOf(node, starts[depth])),
      counts: counts.get(definition)!,
      restarts: new Set(DEPTHS.filter((depth) => starts[depth] !== undefined)),
      styleIds: nodes.map((node) => valueAt(node, 'pStyle')),
    }
    lists.set(id, list)
    return list
  }

  return {
    roleOf(paragraph) {
      const styleId = valueAt(paragraph, 'pPr', 'pStyle')
      const sources = [paragraph, ...lineage(styleId)]
      const inherited = (...path: string[]): string | undefined =>
        sources.map((source) => valueAt(source, ...path)).find(Boolean)
      const id = inherited('pPr', 'numPr', 'numId')
      const list = Number(id) > 0 ? listOf(id!) : undefined
      const linked = styleId ? list?.styleIds.indexOf(styleId) : 0
      const depth = Math.min(Math.max(Number(inherited('pPr', 'numPr', 'ilvl') ?? linked) || 0, 0), 8)
      const label = list && !child(paragraph, 'pPr', 'rPr', 'del') && nextLabel(list, depth)
      const named = /^(?:title|heading (\d))$/i.exec(inherited('name') ?? '')
      const level = named ? Number(named[1] ?? 1) : Number(inherited('pPr', 'outlineLvl') ?? 9) + 1
      return { ...(level <= 9 ? { level } : list && { item: depth + 1 }), ...(label && { label }) }
    },
    styled(text, run, paragraph) {
      const sources = [run, ...lineage(valueAt(run, 'rPr', 'rStyle')), ...lineage(valueAt(paragraph, 'pPr', 'pStyle'))]
      const property = (name: string): XmlNode | undefined =>
        sources.map((source) => child(source, 'rPr', name)).find(Boolean)
      return {
        text: inFont(text, prefixed(property('rFonts'), 'ascii')),
        script: scriptNamed(prefixed(property('vertAlign'), 'val')),
        struck: isSet(property('strike')) || isSet(property('dstrike')),
      }
    },
  }
}

function levelOf(node: XmlNode, start = valueAt(node, 'start')): ListLevel {
  const restart = valueAt(node, 'lvlRestart')
  return {
    format: prefixed(findAll(node, 'numFmt')[0], 'val') ?? 'decimal',
    pattern: valueAt(node, 'lvlText') ?? '',
    start: Number(start) || 0,
    isLegal: isSet(child(node, 'isLgl')),
    restartsAfter: restart === undefined ? undefined : Number(restart),
  }
}
