// Text as the runs of Word and of PowerPoint hold it.
import { escaped, tag, type XmlNode } from './xml.ts'

/** Whether a paragraph is Word's own, and not one of a slide or a chart. */
export function isWord(parents: XmlNode[]): boolean {
  return !/^(sld|notes|chartSpace)$/.test(parents.at(-1)!.name)
}

/** What goes inside a run of Word. */
export function wordContent(prefix: string, text: string, name: 't' | 'delText' = 't'): string {
  const elements = text
    .split(/([\n\t])/)
    .filter(Boolean)
    .map((each) => {
      if (each === '\n' || each === '\t') return tag(prefix + (each === '\n' ? 'br' : 'tab'))
      return tag(prefix + name, { 'xml:space': 'preserve' }, escaped(each))
    })
  return elements.join('')
}

/** In a slide, a line break stands between runs. */
export function slideRuns(prefix: string, properties: string, text: string): string {
  const runs = text
    .split('\n')
    .map((line) => line && tag(`${prefix}r`, {}, properties + tag(`${prefix}t`, {}, escaped(line))))
  return runs.join(tag(`${prefix}br`, {}, properties))
}
