// What plain text would lose: marks, numbers, charts, pictures and the columns of tables.
import { deflateSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { docxOf, pdfOf, relations, withParts, xlsxOf, zipOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { numeral } from './list-numbers.ts'
import { readOffice } from './read-office.ts'
import { runJob } from './threads.ts'

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)
const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`
const lines = ({ passages }) => passages.map(({ label, text }) => (label ? `${label} ${text}` : text))

function word(xml, parts = {}) {
  const targets = Object.keys(parts).map((name) => [name.endsWith('.xml') ? name.slice(0, -4) : 'image', name])
  return withParts(docxOf([{ xml }]), {
    'word/_rels/document.xml.rels': relations(targets),
    ...Object.fromEntries(Object.entries(parts).map(([name, content]) => [`word/${name}`, content])),
  })
}

function deck(shapes, parts = {}) {
  return zipOf({
    '_rels/.rels': relations([['officeDocument', 'ppt/presentation.xml']]),
    'ppt/presentation.xml': '<p:presentation><p:sldIdLst><p:sldId r:id="r0"/></p:sldIdLst></p:presentation>',
    'ppt/_rels/presentation.xml.rels': relations([['slide', 'slide.xml']]),
    'ppt/slide.xml': `<p:sld><p:cSld>${shapes}</p:cSld></p:sld>`,
    ...parts,
  })
}

test('powers, struck words, symbols, equations and both ends of a note are marked', async () => {
  const math = (text) => `<m:r><m:t>${text}</m:t></m:r>`
  const up = '<w:vertAlign w:val="superscript"/>'
  const file = word(
    `<w:p>${run('10')}${run('-', up)}${run('6', up)}${run(' H')}${run('2', '<w:vertAlign w:val="subscript"/>')}${run('O 5 ')}${run('m', '<w:rFonts w:ascii="Symbol"/>')}${run('g')}<w:r><w:sym w:font="Wingdings 2" w:char="0052"/></w:r></w:p>
    <w:p>${run('Salmon ', '<w:strike/>')}${run('Sold out', '<w:strike w:val="0"/>')}<w:r><w:footnoteReference w:id="7"/></w:r></w:p>
    <w:p><m:oMath>${math('sin')}${math('θ=')}<m:f><m:num>${math('mλ')}</m:num><m:den><m:rad><m:deg/><m:e><m:sSup><m:e>${math('10')}</m:e><m:sup>${math('-6')}</m:sup></m:sSup></m:e></m:rad></m:den></m:f></m:oMath></w:p>`,
    {
      'footnotes.xml': `<w:footnotes><w:footnote w:id="7"><w:p>${run(' Until Friday')}</w:p></w:footnote></w:footnotes>`,
    },
  )
  const found = await readOffice('docx', file, {})
  expect(lines(found)).toEqual([
    '10^{-6} H_{2}O 5 μg☑',
    '~~Salmon~~ Sold out[^1]',
    '$\\sin θ=\\frac{mλ}{\\sqrt{10^{-6}}}$',
    '[^1]: Until Friday',
  ])
  expect(found.passages[3].note).toBe('footnote 1')

  const rich = '<si><r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r></si>'
  const book = withParts(xlsxOf({ a: [['x']] }), { 'xl/sharedStrings.xml': `<sst>${rich}</sst>` })
  expect(lines(await readOffice('xlsx', book, {}))).toEqual(['m^{2}'])
  const item = (runs) => `<a:p><a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>${runs}</a:p>`
  const slide = deck(
    `<p:sp>${item('<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>3</a:t></a:r>')}${item('<a:r><a:rPr strike="sngStrike"/><a:t>old</a:t></a:r>')}</p:sp>`,
  )
  expect(lines(await readOffice('pptx', slide, {}))).toEqual(['b) 10^{3}', 'c) ~~old~~'])
})

test('lists get their numbers, and merged cells keep each value under its heading', async () => {
  const level = (depth, format, pattern, more = '') =>
    `<w:lvl w:ilvl="${depth}"><w:start w:val="1"/><w:numFmt w:val="${format}"/>${more}<w:lvlText w:val="${pattern}"/></w:lvl>`
  const item = (text, depth, list = 1) =>
    `<w:p><w:pPr><w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${list}"/></w:numPr></w:pPr>${run(text)}</w:p>`
  const cell = (text, look = '') => `<w:tc><w:tcPr>${look}</w:tcPr><w:p>${run(text)}</w:p></w:tc>`
  const table = `<w:tbl><w:tr>${cell('合计', '<w:gridSpan w:val="2"/>')}${cell('9', '<w:vMerge w:val="restart"/>')}</w:tr>
    <w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr><w:tc>${item('', 0, 2)}</w:tc>${cell('', '<w:vMerge/>')}</w:tr></w:tbl>`
  const file = word([0, 1, 1, 2, 0, 1].map((depth) => item('x', depth)).join('') + table, {
    'numbering.xml': `<w:numbering><w:abstractNum w:abstractNumId="0">${level(0, 'chineseCounting', '%1、')}${level(1, 'chineseCountingThousand', '（%2）')}${level(2, 'decimal', '%1.%2.%3', '<w:isLgl/>')}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
      <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="11"/></w:lvlOverride></w:num></w:numbering>`,
  })
  const { passages } = await readOffice('docx', file, {})
  expect(passages.slice(0, 6).map(({ label }) => label)).toEqual([
    '一、',
    '（一）',
    '（二）',
    '1.2.1',
    '二、',
    '（一）',
  ])
  expect(passages.slice(6).map(({ row }) => row.cells)).toEqual([
    [{ text: '合计' }, { text: '', merged: 'left' }, { text: '9' }],
    [{ text: '' }, { text: '十一、' }, { text: '', merged: 'up' }],
  ])
  expect([
    numeral(105, 'chineseCounting'),
    numeral(14, 'lowerRoman'),
    numeral(3, 'decimalEnclosedCircleChinese'),
  ]).toEqual(['一百零五', 'xiv', '③'])
})

test('a chart gives its data in all three formats, and in a workbook it follows its cells', async () => {
  const title = (text) => `<c:title><c:tx><c:rich><a:p><a:r><a:t>${text}</a:t></a:r></a:p></c:rich></c:tx></c:title>`
  const chart = `<c:chartSpace><c:chart>${title('收入')}<c:plotArea><c:barChart><c:barDir val="col"/><c:ser><c:tx><c:v>本周</c:v></c:tx>
    <c:cat><c:strRef><c:f>a!$A$1:$A$2</c:f><c:strCache><c:pt idx="0"><c:v>华东</c:v></c:pt><c:pt idx="1"><c:v>华北</c:v></c:pt></c:strCache></c:strRef></c:cat>
    <c:val><c:numRef><c:f>a!$B$1:$B$2</c:f><c:numCache><c:formatCode>0.0</c:formatCode><c:pt idx="1"><c:v>362</c:v></c:pt></c:numCache></c:numRef></c:val>
    </c:ser><c:axId val="1"/><c:axId val="2"/></c:barChart><c:catAx><c:axId val="1"/></c:catAx><c:valAx><c:axId val="2"/>${title('万元')}</c:valAx></c:plotArea></c:chart></c:chartSpace>`
  const [frame, toChart] = ['<c:chart r:id="r0"/>', relations([['chart', 'chart.xml']])]
  for (const [format, file] of Object.entries({
    docx: word(`<w:p><w:r><w:drawing>${frame}</w:drawing></w:r></w:p>`, { 'chart.xml': chart }),
    pptx: deck(frame, { 'ppt/_rels/slide.xml.rels': toChart, 'ppt/chart.xml': chart }),
  })) {
    const found = await readOffice(format, file, {})
    expect(lines(found)).toEqual([' | 本周', '华东 | ', '华北 | 362.0'])
    expect(found.passages[2]).toMatchObject({
      chart: { kind: 'column', title: '收入', axis: '万元' },
      row: { cells: [{ text: '华北' }, { value: 362 }] },
    })
  }
  const book = withParts(
    xlsxOf({
      a: [
        ['华东', 5],
        ['华北', { formula: 'B1*2' }],
      ],
    }),
    {
      'xl/worksheets/_rels/sheet1.xml.rels': relations([['drawing', '../drawing.xml']]),
      'xl/drawing.xml': `<wsDr>${frame}</wsDr>`,
      'xl/_rels/drawing.xml.rels': toChart,
      'xl/chart.xml': chart,
    },
  )
  expect(lines(await readOffice('xlsx', book, { part: 'a!chart 1' }))).toEqual([' | 本周', '华东 | 5', '华北 | 10'])
  expect((await readOffice('xlsx', book, {})).passages.at(-1).place).toBe('a!chart 1')
})

test('pictures and scanned pages come as images, a few at a time', async () => {
  const names = ['a.png', 'b.emf', 'c.emf', 'd.emf', 'e.png', 'f.png']
  const drawings = names.map(
    (name, index) => `<w:drawing><wp:docPr descr="${name}"/><a:blip r:embed="r${index}"/></w:drawing>`,
  )
  const parts = Object.fromEntries(names.map((name) => [name, name.endsWith('png') ? PNG : 'a drawing']))
  const k = await startKernel({
    files: {
      'a.docx': withParts(word(`<w:p><w:r>${drawings.join('')}</w:r></w:p>`, parts), { 'word/f.png': null }),
      'a.pdf': pdfOf(['封面', null, null, null, null, null]),
    },
  })
  const agent = await k.agent({ mode: 'full' })
  async function read(file_path, part) {
    const { content } = await k.call(agent, 'read', { file_path, ...(part && { part }) })
    return [textOf(content), content.flatMap(({ attachment }) => attachment?.name ?? [])]
  }
  expect(await read('a.docx')).toEqual([
    expect.stringMatching(/!\[a.png\]\(picture 1\)[^]*Read part "picture 5-6"[^]*picture 2 cannot be shown/),
    ['picture 1'],
  ])
  expect(await read('a.docx', 'picture 5-6')).toEqual([expect.stringMatching(/Picture 6 is .* missing/), ['picture 5']])
  expect(await read('a.pdf')).toEqual([
    expect.stringContaining('Read part "picture 6-6"'),
    ['page 2', 'page 3', 'page 4', 'page 5'],
  ])
  expect((await read('a.pdf', 'picture 1'))[1]).toEqual(['page 1'])
})

const put = (text, x, y, size = 10) =>
  `BT /F ${size} Tf ${x} ${y} Td <${Buffer.from(text, 'utf16le').swap16().toString('hex')}> Tj ET`
const rule = (x1, y1, x2, y2) => `${x1} ${y1} m ${x2} ${y2} l S`

test('a PDF keeps the columns of its tables, its powers and its struck words, and prose stays prose', async () => {
  const sparse = [
    ['Code', 'Place', 'Expected', 'Actual'],
    ['SKU-1', 'A-12', '450', ''],
    ['', 'B-07', '', '-23'],
    ['SKU-2', '', '7', '778'],
  ]
  const prose = (x, text) => [0, 1, 2, 3, 4].map((line) => put(text.repeat(10), x, 800 - 14 * line))
  const pages = [
    // Drawn a column at a time, with figures at the right and their headings at the left.
    [0, 1, 2, 3].flatMap((column) =>
      sparse.map((row, line) =>
        put(
          row[column],
          40 + 110 * column + (column > 1 && line > 0 ? 70 - 5 * row[column].length : 0),
          800 - 20 * line,
        ),
      ),
    ),
    [
      ...[800, 780, 720].map((y) => rule(40, y, 340, y)),
      rule(140, 750, 340, 750),
      ...[40, 140, 340].map((x) => rule(x, 720, x, 800)),
      rule(240, 720, 240, 780),
      ...[
        ['地区', 45, 786],
        ['收入', 230, 786],
        ['华东', 45, 747],
        ['一季度', 145, 768],
        ['（预计）', 145, 756],
        ['12', 245, 762],
        ['34', 245, 732],
      ].map((each) => put(...each)),
    ],
    [
      put('10', 40, 800),
      put('-6', 50, 804, 7),
      put('H', 62, 800),
      put('2', 67, 798, 7),
      put('O', 70.5, 800),
      put('原价', 40, 780),
      put('9', 63, 780, 11),
      put('元现价五元', 72, 780),
      rule(40, 783, 82, 783),
    ],
    [...prose(40, '左栏'), ...prose(300, '右栏')],
  ]
  const bytes = pdfOf(pages.map((page) => deflateSync(page.join('\n'))))
  const { passages } = await runJob('readPdf', { bytes }, { path: 'a.pdf' })
  const on = (page) =>
    passages
      .filter(({ place }) => place === `page ${page}`)
      .map(({ text, row }) => row?.cells.map((cell) => cell.merged ?? cell.text) ?? text)
  expect(on(1)).toEqual(sparse)
  expect(on(2)).toEqual([
    ['地区', '收入', 'left'],
    ['华东', '一季度\n（预计）', '12'],
    ['up', '', '34'],
  ])
  expect(on(3)).toEqual(['10^{-6} H_{2}O\n~~原价 9 元~~现价五元'])
  expect(on(4)).toEqual([expect.stringMatching(/^((左栏)+\n){5}((右栏)+\n?){5}$/)])
})
