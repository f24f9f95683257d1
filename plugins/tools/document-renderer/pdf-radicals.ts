// Chromium names each glyph in a PDF by the lowest character that has it. For many common Chinese characters that is a
// radical which looks the same, so that the text could not be searched or copied.
import { inflateSync } from 'node:zlib'

/** Those that Unicode's normalisation does not turn into the character with the same glyph. */
const RADICALS =
  '⺂⺃⺅⺉⺎⺏⺐⺒⺓⺔⺕⺖⺘⺙⺛⺞⺟⺠⺡⺣⺤⺦⺨⺫⺭⺯⺰⺱⺲⺹⺺⺾⺿⻁⻂⻃⻄⻅⻆⻈⻉⻋⻌⻍⻎⻐⻑⻒⻓⻔⻖⻘⻙⻚⻛⻜⻝⻟⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳⼾'
const CHARACTERS =
  '乛乚亻刂兀尣尢巳幺彑彐忄扌攵旡歺母民氵灬爫丬犭罒礻糹纟罓罒耂肀艹艹虎衤覀西见角讠贝车辶辶辶钅長镸长门阝青韦页风飞食飠饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟户'
const ENTRIES_PER_BLOCK = 100

const hex = (code: number): string => code.toString(16).padStart(4, '0')

function characterFor(code: string): string {
  if (!/^2[ef]..$/i.test(code)) return code
  const radical = String.fromCharCode(Number.parseInt(code, 16))
  return hex((CHARACTERS[RADICALS.indexOf(radical)] ?? radical.normalize('NFKC')).charCodeAt(0))
}

/** Nothing if the map names no radical. */
function corrected(map: string): string | undefined {
  const [body] = /\d+ beginbf[^]*endbf(char|range)/.exec(map) ?? []
  const entries = [...(body ?? '').matchAll(/^<(\w+)> (?:<(\w+)> )?<(\w+)>$/gm)].flatMap(
    ([, first = '', last, code = '']) => {
      if (!last) return { glyph: first, code }
      const [from, to, start] = [first, last, code].map((each) => Number.parseInt(each, 16)) as [number, number, number]
      return Array.from({ length: to - from + 1 }, (_, step) => ({
        glyph: hex(from + step).slice(-first.length),
        code: hex(start + step),
      }))
    },
  )
  if (entries.every(({ code }) => characterFor(code) === code)) return undefined
  const blocks: string[] = []
  while (entries.length > 0) {
    const lines = entries.splice(0, ENTRIES_PER_BLOCK).map(({ glyph, code }) => `<${glyph}> <${characterFor(code)}>`)
    blocks.push(`${lines.length} beginbfchar\n${lines.join('\n')}\nendbfchar`)
  }
  return map.replace(body!, blocks.join('\n'))
}

/** A PDF of Chromium's, with an update at its end that replaces each such map from glyphs to characters. */
export function withoutRadicals(pdf: Uint8Array): Uint8Array {
  const source = Buffer.from(pdf.buffer, pdf.byteOffset, pdf.length).toString('latin1')
  const maps = new Set(Array.from(source.matchAll(/\/ToUnicode (\d+) 0 R/g), ([, id]) => id))
  let [objects, table] = ['\n', '']
  for (const { 0: head, 1: id, 2: length, index } of source.matchAll(
    /^(\d+) 0 obj\n<<\/Filter \/FlateDecode\n\/Length (\d+)>> stream\n/gm,
  )) {
    const start = index + head.length
    const map = maps.has(id) && corrected(inflateSync(pdf.subarray(start, start + Number(length))).toString('latin1'))
    if (!map) continue
    table += `${id} 1\n${String(pdf.length + objects.length).padStart(10, '0')} 00000 n \n`
    objects += `${id} 0 obj\n<</Length ${map.length}>> stream\n${map}\nendstream\nendobj\n`
  }
  const [, trailer, previous] =
    /^trailer\s*<<([^]*)>>\s*startxref\s*(\d+)/.exec(source.slice(source.lastIndexOf('trailer'))) ?? []
  if (!table || !trailer) return pdf
  const end = `xref\n${table}trailer\n<<${trailer}/Prev ${previous}>>\nstartxref\n${pdf.length + objects.length}\n%%EOF\n`
  return Buffer.concat([pdf, Buffer.from(objects + end, 'latin1')])
}
