import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { docxOf } from '#test/documents.ts'
import { slidesTemplate } from '#test/templates.ts'
import { parseBlocks } from './blocks.ts'
import { writeDocx } from './write-docx.ts'
import { writePptx } from './write-pptx.ts'
import { writeXlsx } from './write-xlsx.ts'

const GIF = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')
/** The head of a photo of 200 by 100 pixels that is to be turned a quarter. */
const TURNED = Buffer.from(
  'ffd8ffe1002245786966000049492a00080000000100120103000100000006000000 00000000ffc0000b08006400c801011100ffda0002ffd9'.replace(
    ' ',
    '',
  ),
  'hex',
)
const pictures = new Map([
  ['a b.gif', GIF],
  ['photo.jpg', TURNED],
  ['text.png', Buffer.from('words')],
])
const TABLE = '| 地区 | 上周 | 本周 |\n|---|---|---|\n| 华东 | 1,280.5 | -3 |\n| R&D | | 7 |'
const chart = (lines = 'type: column\ntitle: 收入\nunit: 万元', table = TABLE) =>
  `\`\`\`chart\n${lines}\n${table}\n\`\`\`\n`

const partsOf = (bytes: Uint8Array) =>
  Object.fromEntries(Object.entries(unzipSync(bytes)).map(([path, part]) => [path, strFromU8(part)]))
const all = (xml: string, pattern: RegExp) => Array.from(xml.matchAll(pattern), (match) => match[1])

function write(format: 'docx' | 'pptx', markdown: string, more = {}) {
  const written = (format === 'docx' ? writeDocx : writePptx)(parseBlocks(markdown), {
    file_path: '',
    format,
    pictures,
    ...more,
  })
  return { ...written, parts: partsOf(written.bytes), said: written.remarks.join(' ') }
}

function slidesOf({ parts }: ReturnType<typeof write>) {
  return all(parts['ppt/_rels/presentation.xml.rels'], /slides\/(slide\d+\.xml)/g).map((name) => {
    const [layout] = all(parts[`ppt/slides/_rels/${name}.rels`], /(slideLayouts\/\w+\.xml)/g)
    return { xml: parts[`ppt/slides/${name}`], layout: all(parts[`ppt/${layout}`], /<p:cSld name="([^"]*)"/g)[0] }
  })
}

function changed(bytes: Uint8Array, change: (xml: string, path: string) => string) {
  const parts = Object.entries(unzipSync(bytes))
  return zipSync(
    Object.fromEntries(
      parts.map(([path, part]) => [path, /(xml|rels)$/.test(path) ? strToU8(change(strFromU8(part), path)) : part]),
    ),
  )
}

test.each([
  ['docx', 'word'],
  ['pptx', 'ppt'],
] as const)('a chart in a %s has its values, its unit and a workbook with the same cells', (format, folder) => {
  const { bytes, parts } = write(format, chart())
  const xml = parts[`${folder}/charts/chart1.xml`]
  expect(all(xml, /<c:v>(.*?)</g).join()).toBe('上周,华东,R&#38;D,1280.5,本周,华东,R&#38;D,-3,7')
  expect(all(xml, /<a:t>(.*?)</g)).toEqual(['收入', '万元'])
  expect(xml).toContain('<c:f>Sheet1!$C$2:$C$3</c:f><c:numCache><c:formatCode>#,##0.0<')
  const sheet = partsOf(unzipSync(bytes)[`${folder}/embeddings/data1.xlsx`])['xl/worksheets/sheet1.xml']
  expect(all(sheet, /r="(\w+)"[^>]*><v>/g)).toEqual(['B2', 'C2', 'C3'])
})

test('percentages are stored as shares, and a pie has its unit in its title', () => {
  const xml = (lines: string, table: string) => write('docx', chart(lines, table)).parts['word/charts/chart1.xml']
  expect(xml('type: Stacked Bar', '| a | b |\n| x | 8.2% |')).toMatch(
    /"bar".*"stacked".*<c:formatCode>0.0%<.*<c:v>0.082</,
  )
  expect(xml('type: pie\nunit: 万元', '| a | 收入 |\n| x | 1 |')).toContain('<a:t>收入（万元）<')
})

test('a chart in a sheet follows its cells, formulas and other sheets too', () => {
  const rows = [
    ['a', 'b', 'c'],
    ['x', 1, { formula: 'B2*2', format: '0.0' }],
    ['y', 'n', 5],
  ]
  const book = (range: string) =>
    partsOf(
      writeXlsx(
        [
          { name: "Q'1", rows },
          { name: 'b', rows: [], charts: [{ type: 'line', range }], pictures: [{ path: 'a b.gif', at: 'H2' }] },
        ],
        { pictures },
      ).bytes,
    )
  const parts = book("'Q''1'!A1:A3,C1:C3")
  expect(parts['xl/charts/chart1.xml']).toMatch(/<c:f>'Q''1'!\$C\$2:\$C\$3<.*>0\.0<.*<c:v>2<.*<c:v>5</)
  expect(parts['xl/drawings/drawing1.xml']).toMatch(/<xdr:col>7<.*<xdr:pic>/)
  expect(() => book("'Q''1'!A1:C3")).toThrow("Q'1!B3 is in a chart, and has no number")
  expect(() => book("'Q''1'!A1:C9")).toThrow("is not a chart's range")
})

test.each([
  ['![a](missing.png)', 'there is no picture missing.png'],
  ['![a](https://example.com/a.png)', 'pictures are not fetched'],
  ['![a](text.png)', 'is not a whole PNG'],
  ['![a][b]\n\n[b]: a.png', 'must be written as'],
  ['```mermaid\npie\n```', 'a mermaid block cannot be drawn'],
  ['<div align="center">a</div>', 'HTML such as <div align="center">'],
  ['a <button>b</button>', 'HTML such as </button>'],
  ['<!-- a\n\nb -->', 'HTML such as <!-- a'],
  ['---\ntheme: gaia\n---\n# a', 'front matter'],
  ['| a | b |\n|---|---|\n| 1 | 2 | 3 |', 'more cells than'],
  ['| a | b |\n|---|---|---|\n| 1 | 2 |', 'needs as many cells'],
  ['[a](javascript:b)', 'would not work'],
  [chart('type: radar'), 'no chart of type "radar"'],
  [chart('color: red'), 'a chart has no "color"'],
  [chart('type: pie'), 'a pie shows one series'],
  [chart('type: scatter'), '"华东" in a chart is not a number'],
  [chart('', '| a | b |\n| x | 12,5 |'), '"12,5" in a chart is not a number'],
  [chart('', '| a | b |\n| x | 3 万元 |'), 'Give its unit as'],
  [chart('', '| a | b | c |\n| x | 1 | 2% |'), 'mixes percentages'],
  [chart('', '{"data": [1]}'), 'Write lines such as'],
])('%j fails the write', (markdown, message) => {
  expect(() => write('docx', markdown)).toThrow(message)
  expect(() => write('pptx', markdown)).toThrow(message)
})

test.each([
  ['docx', '$\\nosuch{x}$', 'Undefined control sequence'],
  ['docx', 'a[^1]', 'has no text'],
  ['docx', 'a\n\n[^1]: b', 'nothing refers to'],
  ['docx', '[TOC]', 'no headings'],
  ['docx', '<!-- layout: table -->\na', 'a layout is for slides'],
  ['pptx', '## a\n$x^2$', 'slides cannot have'],
  ['pptx', '## a\n<!-- layout: fancy -->\nb', 'there is no layout "fancy"'],
  ['pptx', '## a\n<!-- layout: chart -->\nb', 'has no chart'],
  ['pptx', `## a\nNotes: b\n${chart()}`, 'notes can hold only text'],
] as const)('in a %s, %j fails the write', (format, markdown, message) => {
  expect(() => write(format, markdown)).toThrow(message)
})

test('prices, angle brackets and quoted markup stay text', () => {
  const { parts } = write('docx', 'From $5 to $7, List<T>, `<div>![a](b)`\n\n<br>\n## After')
  expect(all(parts['word/document.xml'], /<w:t [^>]*>(.*?)</g).join('')).toBe(
    'From $5 to $7, List&#60;T&#62;, &#60;div&#62;![a](b)After',
  )
})

test('equations, footnotes and contents are those of Word', () => {
  const markdown = '# T\n[TOC]\n## A\n$$\\sum_{i}(a_i)^2 = \\frac{1}{n}$$\nb[^x] c[^x]\n### B\n\n[^x]: Source'
  const { parts } = write('docx', markdown, { headingPages: [3, 4] })
  const xml = parts['word/document.xml']
  expect(all(xml, /<m:(nary|sSup|d|sSub|f)>/g)).toEqual(['nary', 'sSup', 'd', 'sSub', 'f'])
  expect(all(xml, /w:anchor="(\w+)"/g)).toEqual(all(xml, /w:name="(_Toc\d+)"/g))
  expect(all(xml, /PAGEREF.*?<w:t>(\d+)/g)).toEqual(['3', '4'])
  expect(all(xml, /footnoteReference w:id="(\d+)"/g)).toEqual(
    all(parts['word/footnotes.xml'], /<w:footnote w:id="(\d+)".*Source/g),
  )
  expect(parts['word/settings.xml']).not.toContain('updateFields')
})

test('a photo stands upright, without its EXIF data', () => {
  const { parts } = write('docx', '![](photo.jpg) ![](photo.jpg)')
  expect(parts['word/document.xml']).toContain('<a:xfrm rot="5400000"><a:off x="0" y="0"/>')
  expect(Object.keys(parts).filter((path) => path.includes('media'))).toEqual(['word/media/picture1.jpeg'])
  expect(parts['word/media/picture1.jpeg']).not.toContain('Exif')
})

test('a placeholder for a subtitle takes no column of a slide', () => {
  const subtitle = `<p:sp><p:nvSpPr><p:cNvPr id="99" name="Subtitle"/><p:cNvSpPr/><p:nvPr><p:ph type="body" idx="9"/></p:nvPr></p:nvSpPr><p:spPr><a:xfrm><a:off x="720000" y="1100000"/><a:ext cx="10800000" cy="300000"/></a:xfrm></p:spPr></p:sp>`
  const templateBytes = changed(slidesTemplate('Company'), (xml, path) =>
    path.endsWith('slideLayout2.xml') ? xml.replace('</p:spTree>', `${subtitle}$&`) : xml,
  )
  expect(
    slidesOf(write('pptx', `## Sales\n${chart()}- Up in the East\n- Down in the North`, { templateBytes })),
  ).toHaveLength(1)
})

const DECK = [
  '# Cover\nBy me',
  '# Part',
  '## a\n- **362.0 万元** 收入\n- Share: **12%**',
  '## b\n### x\n- 1\n### y\n- 2',
  `## c\n${chart()}Up`,
  '## d\n![e](a b.gif)\nNew',
  `## e\n${TABLE}\nNotes: said`,
  '## f\n- **Plan**: more\n- **Risk**: less',
  '<!-- layout: two columns -->\n## g\n- 1\n- 2',
].join('\n\n')

test('content picks its layout, and stands in its placeholders', () => {
  const slides = slidesOf(write('pptx', DECK))
  expect(slides.map(({ layout, xml }) => `${layout}: ${all(xml, /<p:ph (?:type|idx)="(\w+)"/g).join()}`)).toEqual([
    'Title Slide: ctrTitle,subTitle',
    'Section Header: title',
    'Key Figures: title,body,body,sldNum',
    'Two Content: title,1,2,sldNum',
    'Chart with Conclusion: title,chart,body,sldNum',
    'Picture with Text: title,pic,body,sldNum',
    'Table: title,tbl,sldNum',
    'Title and Content: title,1,sldNum',
    'Two Content: title,1,2,sldNum',
  ])
})

test('text is sized to its room, goes on where it must, and is reported where it cannot', () => {
  const items = (count: number) =>
    Array.from({ length: count }, (_, index) => `${index + 1}. item ${index + 1}\n`).join('')
  const deck = write('pptx', `## a\n${items(2)}## b\n${items(10)}## c\n${items(20)}## d\n## e\n${'word '.repeat(600)}`)
  const slides = slidesOf(deck)
  expect(slides.map(({ xml }) => Number(all(xml, / sz="(\d+)00"/g)[0] ?? 0))).toEqual([28, 22, 20, 20, 0, 16])
  expect(all(slides[2].xml + slides[3].xml, /item (\d+)/g).map(Number)).toEqual(
    Array.from({ length: 20 }, (_, index) => index + 1),
  )
  expect(slides[3].xml).toContain('startAt="11"')
  expect(write('pptx', `## a\n${'| 1,280,000 '.repeat(16)}\n${'|---'.repeat(16)}`).said).toContain('run off slide 1')
  expect(deck.said).toMatch(/went on to slide 4\..*run off slide 6\..*under the title of slide 5\./)
})

test("a deck takes a template's size, colours and layouts, whatever their names, and none of its slides", () => {
  const sample = write('pptx', `## SAMPLE\n![](a b.gif)\n\nNotes: SAMPLE\n## SAMPLE\n${chart('title: SAMPLE')}`, {
    theme: 'red',
  })
  const templateBytes = changed(sample.bytes, (xml) =>
    xml
      .replace('presentation.main', 'template.main')
      .replace(/<p:cSld name="([^"]*)"/, '<p:cSld name="版式 $1"')
      .replace(/ type="\w+" preserve/, ' preserve')
      .replaceAll(/ (c?x)="(\d+)"/g, (_, name, length) => ` ${name}="${Math.round(length * 0.75)}"`),
  )
  const deck = write('pptx', `# Cover\n## a\n${TABLE}\n\n## b\n<!-- layout: 版式 Title Only -->\n- c`, {
    templateBytes,
  })
  const slides = slidesOf(deck)
  expect(slides.map(({ layout }) => layout)).toEqual(['版式 Title Slide', '版式 Table', '版式 Title Only'])
  expect(all(slides[1].xml, /gridCol w="(\d+)"/g).reduce((sum, w) => sum + Number(w), 0) / 12_700).toBeCloseTo(636)
  expect(deck.parts['ppt/theme/theme1.xml']).toContain('B3262B')
  expect(JSON.stringify(deck.parts)).not.toMatch(/SAMPLE|media\/|embeddings|template\.main/)
  expect(deck.said).toContain('own slides were left out')
})

test("a document takes a template's styles by name, its page and its footer, and its text only when asked", () => {
  const sample = write('docx', `# SAMPLE\n## b\n- SAMPLE[^1]\n\n${chart('title: SAMPLE')}\n[^1]: SAMPLE`, {
    theme: 'green',
  })
  const templateBytes = changed(sample.bytes, (xml) =>
    xml.replaceAll('"Heading1"', '"berschrift1"').replace('w:w="11906"', 'w:w="8720"'),
  )
  const { parts, said } = write('docx', `## a\n# b\n# c\n1. d\n\n${TABLE}`, { templateBytes })
  expect(parts['word/document.xml']).toMatch(/"berschrift1".*<w:tblW w:w="(599\d|6000)".*<w:footerReference/)
  expect(parts['word/styles.xml']).not.toContain('"Heading1"')
  expect(all(parts['word/numbering.xml'], /<w:(abstractNum|num) /g).join()).toMatch(/^(abstractNum,){4}num,num,num$/)
  expect(JSON.stringify(parts)).not.toContain('SAMPLE')
  expect(said).toContain('own text was left out')

  const kept = write('docx', '# a\n# b', { templateBytes: docxOf(['Cover {{date}}', '{{content}}', 'Signed']) })
  expect(kept.parts['word/document.xml']).toMatch(/Cover.*<w:pStyle w:val="1"\/>.*>b<.*Signed/)
  expect(kept.said).toContain('{{date}} must still be filled in')
  expect(() => write('pptx', 'a', { templateBytes })).toThrow('its template is not a pptx file')
})

test('the contents have the numbers that a template gives its headings', () => {
  const numbered = '<w:numPr><w:numId w:val="2"/></w:numPr><w:outlineLvl w:val="0"/>'
  const templateBytes = changed(write('docx', '- a').bytes, (xml) =>
    xml
      .replace('<w:outlineLvl w:val="0"/>', numbered)
      .replace('numId="1"', 'numId="2"')
      .replace('"bullet"/><w:lvlText w:val="•"', '"chineseCounting"/><w:lvlText w:val="%1、"'),
  )
  const { parts, said } = write('docx', '# T\n[TOC]\n## 摘要\n## 二、收入', { templateBytes })
  expect(parts['word/document.xml']).toMatch(/"ContentsName".*>目录<.*>一、 摘要<.*>二、 二、收入</)
  expect(said).toContain('"二、收入" has two numbers')
})
