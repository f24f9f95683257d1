// PDFium has stand-ins for Latin fonts. For an East Asian font that a PDF only names, it is lent one of this machine's.
import { readdirSync, readFileSync } from 'node:fs'
import type { WrappedPdfiumModule } from '@embedpdf/pdfium'
import { join } from '#sdk/node/paths'
import { heapOf } from './pdfium.ts'

/** A file's name, and which face of it to take. */
type Choice = [name: RegExp, face: number]

const NOTO = /^(NotoSansCJK|SourceHanSans)(-Regular|-VF(\.otf)?)?\.ttc$/i
const ANY: Choice[] = [
  [/^(NotoSans(CJK)?|SourceHanSans)(SC|CN)-Regular\./i, 0],
  [/^(msyh|simsun|simhei)\.tt/i, 0],
  [/^(Hiragino Sans GB|STHeiti Light|Songti|Arial Unicode)\.tt/i, 0],
  [/^(wqy-(zen|micro)hei|DroidSansFallback\w*|uming)\.tt/i, 0],
]
/** By the character set as Windows numbers it: Japanese, Korean, and simplified and traditional Chinese. */
const CHOICES: Record<number, Choice[]> = {
  128: [[NOTO, 0], [/^(msgothic|YuGothR)\./i, 0], ...ANY],
  129: [[NOTO, 1], [/^(malgun|AppleSDGothicNeo)\./i, 0], ...ANY],
  134: [[NOTO, 2], ...ANY],
  136: [[NOTO, 3], [/^msjh\./i, 0], ...ANY],
}
const COLLECTION = 0x74746366

function filesIn(folder: string): { name: string; path: string }[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name)
      return entry.isDirectory() ? filesIn(path) : { name: entry.name, path }
    })
  } catch {
    return []
  }
}

export function lendFonts(library: WrappedPdfiumModule, folders: string[], onMissing: () => void): void {
  const { pdfium } = library
  const fonts = new Map<number, { bytes: Buffer; face: number } | undefined>()

  function find(charset: number): ReturnType<typeof fonts.get> {
    const files = folders.flatMap(filesIn)
    for (const [pattern, face] of CHOICES[charset]!) {
      const file = files.find(({ name }) => pattern.test(name))
      if (file) return { bytes: readFileSync(file.path), face }
    }
    onMissing()
    return undefined
  }

  /** A font's handle is its character set. */
  function mapFont(_self: number, _weight: number, _italic: number, charset: number): number {
    if (charset in CHOICES && !fonts.has(charset)) fonts.set(charset, find(charset))
    return fonts.get(charset) ? charset : 0
  }

  /** PDFium tells which face of a collection is meant by how much shorter it is than the whole. */
  function fontData(_self: number, handle: number, table: number, buffer: number, room: number): number {
    const { bytes, face } = fonts.get(handle)!
    const isCollection = bytes.readUInt32BE(0) === COLLECTION
    if (table !== 0 && !(table === COLLECTION && isCollection)) return 0
    const data = table === 0 && isCollection ? bytes.subarray(bytes.readUInt32BE(12 + 4 * face)) : bytes
    if (buffer && room >= data.length) heapOf(library).set(data, buffer)
    return data.length
  }

  // The fields of FPDF_SYSFONTINFO.
  const fields = [
    1,
    0,
    0,
    pdfium.addFunction(mapFont, 'iiiiiiii'),
    0,
    pdfium.addFunction(fontData, 'iiiiii'),
    0,
    pdfium.addFunction((_self: number, handle: number) => handle, 'iii'),
    0,
  ]
  const info = pdfium.wasmExports.malloc(4 * fields.length)
  for (const [index, field] of fields.entries()) pdfium.setValue(info + 4 * index, field, 'i32')
  library.FPDF_SetSystemFontInfo(info)
}
