// What Word, Excel and PowerPoint draw alike: text in shapes, pictures, charts and diagrams.
import { inFont, marked, type Run, scriptAt } from './marks.ts'
import type { OfficePackage } from './office-package.ts'
import type { Content } from './parts.ts'
import { equationOf } from './read-equation.ts'
import { Pictures } from './read-pictures.ts'
import { child, findAll, prefixed, type XmlNode } from './xml.ts'

export function picturesIn(file: OfficePackage): Pictures {
  return new Pictures((path) => (file.has(path) ? file.bytes(path) : undefined))
}

/** The part that a `blip` or an `imagedata` of `from` shows. */
export function picturePath(file: OfficePackage, from: string, image: XmlNode): string {
  const id = prefixed(image, 'embed') || prefixed(image, 'id') || prefixed(image, 'link')
  return file.relations(from).find((relation) => relation.id === id)?.path ?? `${from} ${id}`
}

export function descriptionOf(shape: XmlNode): string | undefined {
  const [properties] = findAll(shape, 'docPr', 'cNvPr', 'shape')
  const { descr, title, alt } = properties?.attributes ?? {}
  return descr || title || alt
}

export function paragraphText(paragraph: XmlNode): string {
  const runs = findAll(paragraph, 'r', 'fld', 'br', 'oMath').map((run): Run => {
    if (run.name === 'oMath') return { text: equationOf(run) }
    if (run.name === 'br') return { text: '\n' }
    const { baseline = '0', strike = 'noStrike' } = child(run, 'rPr')?.attributes ?? {}
    const font = (kind: string): string | undefined => child(run, 'rPr', kind)?.attributes.typeface
    const text = (child(run, 't')?.text ?? '').replaceAll(/[\uF020-\uF0FF]/g, (sign) => inFont(sign, font('sym')))
    return {
      text: inFont(text, font('latin')),
      script: scriptAt(Number.parseFloat(baseline)),
      struck: strike !== 'noStrike',
    }
  })
  return marked(runs)
}

/** The words of a SmartArt diagram, which `relIds` of `from` names. */
export function diagramContents(file: OfficePackage, from: string, relIds: XmlNode): Content[] {
  return findAll(file.xml(file.target(from, relIds, 'dm')), 'pt')
    .map((point) => ({ text: findAll(point, 'p').map(paragraphText).join('\n'), note: 'diagram' }))
    .filter(({ text }) => text.trim())
}
