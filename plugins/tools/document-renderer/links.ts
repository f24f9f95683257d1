// Cuts a package's links to other files and servers, since not every version of LibreOffice can be told to ignore them.
import { strToU8, unzipSync, zipSync } from 'fflate'
import type { Converted } from './jobs.ts'

const LINKED = 'Pictures and objects that the file only links to are left out.'
const TAG = /<([^\s<>!?/]+)\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*>/g
const ATTRIBUTE = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g
/** The relations and elements of what would be seen on the page. */
const SHOWN = /(^|[/:])(image|subDocument|aFChunk|frame|object)$/

function textOf(part: Uint8Array): string {
  const encoding =
    part[0] === 0xfe || part[0] === 0 ? 'utf-16be' : part[0] === 0xff || part[1] === 0 ? 'utf-16le' : 'utf-8'
  return new TextDecoder(encoding).decode(part).replace(/^<\?xml[^>]*>/, '')
}

function attributesOf(tag: string): [name: string, value: string][] {
  return Array.from(tag.matchAll(ATTRIBUTE), ([, name, double, single]) => [name!, double ?? single!])
}

/** `names` are those of its parts. Links that a reader would click on stay. */
export function withoutLinks(bytes: Uint8Array, names: string[]): Converted {
  const isOpenDocument = names.some((name) => /^(mimetype|content\.xml|META-INF\/manifest\.xml)$/i.test(name))
  const parts = unzipSync(bytes, {
    filter: ({ name }) => /\.rels$/i.test(name) || (isOpenDocument && /\.xml$/i.test(name)),
  })
  const inside = new Set(names.flatMap((name) => [name, name.replace(/\/[^/]*$/, '')]))
  const cut: string[] = []

  function withoutLink(tag: string, element: string, folder: string): string {
    if (/(^|:)Relationship$/.test(element)) {
      const { TargetMode = 'Internal', Type = '' } = Object.fromEntries(attributesOf(tag))
      if (TargetMode === 'Internal' || Type.endsWith('/hyperlink')) return tag
      cut.push(Type)
      return tag.endsWith('/>') ? '' : `<${element}>`
    }
    if (element.endsWith(':a') || !tag.includes(':href')) return tag
    return tag.replace(ATTRIBUTE, (whole, name: string, double?: string, single?: string) => {
      const target = (double ?? single!).replace(/^\.\/|\/$/g, '')
      const isInside = !/:|^\/|\.\.|[%&\\]/.test(target) && (inside.has(target) || inside.has(folder + target))
      if (!name.endsWith(':href') || isInside || /^(#|\.\.$|$)/.test(target)) return whole
      cut.push(element)
      return `${name}=""`
    })
  }

  const changed = Object.entries(parts).flatMap(([name, part]) => {
    const before = cut.length
    const text = textOf(part).replace(TAG, (tag, element: string) =>
      withoutLink(tag, element, name.replace(/[^/]*$/, '')),
    )
    return cut.length > before ? [[name, strToU8(`<?xml version="1.0" encoding="UTF-8"?>${text}`)] as const] : []
  })
  if (changed.length === 0) return { bytes, gaps: [] }
  return {
    // OpenDocument wants its `mimetype` as it is.
    bytes: zipSync({ ...unzipSync(bytes), ...Object.fromEntries(changed) }, { level: isOpenDocument ? 0 : 1 }),
    gaps: cut.some((kind) => SHOWN.test(kind)) ? [LINKED] : [],
  }
}
