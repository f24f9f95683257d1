// A made-up company's templates, built without the code under test.
import { packageOf, relations } from './documents.ts'

const OOXML = 'http://schemas.openxmlformats.org'
const RELATED = `xmlns:r="${OOXML}/officeDocument/2006/relationships"`
const WORD = `xmlns:w="${OOXML}/wordprocessingml/2006/main" ${RELATED}`
const DRAWING = `xmlns:a="${OOXML}/drawingml/2006/main"`
const SLIDES = `${DRAWING} xmlns:p="${OOXML}/presentationml/2006/main" ${RELATED}`

export const BRAND_COLOR = '0B6E6E'
const COLORS = {
  dk1: '1F2A2A',
  lt1: 'FFFFFF',
  dk2: '084C4C',
  lt2: 'EAF4F3',
  accent1: BRAND_COLOR,
  accent2: 'E8A33D',
  accent3: '7FB7B2',
  accent4: '5B6770',
  accent5: 'C8553D',
  accent6: '3D6FB6',
  hlink: BRAND_COLOR,
  folHlink: '5B6770',
}
const fill = (color: string): string => `<a:solidFill><a:schemeClr val="${color}"/></a:solidFill>`
const FONT = '<a:latin typeface="Arial"/><a:ea typeface="Microsoft YaHei"/><a:cs typeface=""/>'
const THEME = `<a:theme ${DRAWING} name="Company"><a:themeElements><a:clrScheme name="Company">${Object.entries(COLORS)
  .map(([name, color]) => `<a:${name}><a:srgbClr val="${color}"/></a:${name}>`)
  .join(
    '',
  )}</a:clrScheme><a:fontScheme name="Company"><a:majorFont>${FONT}</a:majorFont><a:minorFont>${FONT}</a:minorFont></a:fontScheme>
<a:fmtScheme name="Company"><a:fillStyleLst>${fill('phClr').repeat(3)}</a:fillStyleLst><a:lnStyleLst>${`<a:ln>${fill('phClr')}</a:ln>`.repeat(3)}</a:lnStyleLst>
<a:effectStyleLst>${'<a:effectStyle><a:effectLst/></a:effectStyle>'.repeat(3)}</a:effectStyleLst><a:bgFillStyleLst>${fill('phClr').repeat(3)}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>`

/** With the company's name in its header, and the numbers that a Chinese Word gives its styles for ids. */
export function wordTemplate(company: string): Buffer {
  const style = (id: string, name: string, size: number, paragraph: string): string =>
    `<w:style w:type="paragraph" w:styleId="${id}"><w:name w:val="${name}"/><w:basedOn w:val="a"/><w:pPr>${paragraph}</w:pPr><w:rPr><w:b/><w:color w:val="${BRAND_COLOR}"/><w:sz w:val="${size}"/></w:rPr></w:style>`
  const types = {
    'word/document.xml': 'wordprocessingml.document.main',
    'word/styles.xml': 'wordprocessingml.styles',
    'word/header1.xml': 'wordprocessingml.header',
    'word/theme/theme1.xml': 'theme',
  }
  return packageOf('word/document.xml', types, {
    'word/document.xml': `<w:document ${WORD}><w:body><w:p/><w:sectPr><w:headerReference w:type="default" r:id="r1"/><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1304" w:bottom="1304" w:left="1304" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr></w:body></w:document>`,
    'word/_rels/document.xml.rels': relations([
      ['styles', 'styles.xml'],
      ['header', 'header1.xml'],
      ['theme', 'theme/theme1.xml'],
    ]),
    'word/header1.xml': `<w:hdr ${WORD}><w:p><w:pPr><w:pBdr><w:bottom w:val="single" w:sz="8" w:color="${BRAND_COLOR}"/></w:pBdr></w:pPr><w:r><w:t>${company}</w:t></w:r></w:p></w:hdr>`,
    'word/theme/theme1.xml': THEME,
    'word/styles.xml': `<w:styles ${WORD}><w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:eastAsia="Microsoft YaHei" w:hAnsi="Arial"/><w:sz w:val="21"/></w:rPr></w:rPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="a"><w:name w:val="Normal"/><w:pPr><w:spacing w:after="120"/></w:pPr></w:style>
${style('a3', 'Title', 44, '<w:spacing w:before="240" w:after="120"/>')}${style('1', 'heading 1', 28, '<w:keepNext/><w:spacing w:before="300" w:after="100"/><w:outlineLvl w:val="0"/>')}</w:styles>`,
  })
}

const CM = 360_000

/** With a bar and the company's name on its master, and only two layouts. */
export function slidesTemplate(company: string): Buffer {
  let id = 1
  function shape(placeholder: string, [x, y, width, height]: number[], look = '', text = '', body = ''): string {
    const box = `<a:xfrm><a:off x="${x! * CM}" y="${y! * CM}"/><a:ext cx="${width! * CM}" cy="${height! * CM}"/></a:xfrm>`
    const run = text && `<a:r><a:rPr sz="1100">${fill('accent4')}</a:rPr><a:t>${text}</a:t></a:r>`
    return `<p:sp><p:nvSpPr><p:cNvPr id="${++id}" name="Shape ${id}"/><p:cNvSpPr/><p:nvPr>${placeholder && `<p:ph ${placeholder}/>`}</p:nvPr></p:nvSpPr>
<p:spPr>${box}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>${look}</p:spPr><p:txBody><a:bodyPr ${body}/><a:p>${run}</a:p></p:txBody></p:sp>`
  }
  const tree = (...shapes: string[]): string =>
    `<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>${shapes.join('')}</p:spTree>`
  const usual = (): string[] => [
    shape('type="title"', [2, 1, 30, 2.5], '', '', 'anchor="ctr"'),
    shape('type="body" idx="1"', [2, 4, 30, 13]),
  ]
  const layout = (type: string, name: string, ...shapes: string[]): string =>
    `<p:sldLayout ${SLIDES} type="${type}"><p:cSld name="${name}">${tree(...shapes)}</p:cSld></p:sldLayout>`
  const accents = [1, 2, 3, 4, 5, 6].map((number) => `accent${number}="accent${number}"`).join(' ')
  const ofMaster = relations([['slideMaster', '../slideMasters/slideMaster1.xml']])
  const types = {
    'ppt/presentation.xml': 'presentationml.presentation.main',
    'ppt/slideMasters/slideMaster1.xml': 'presentationml.slideMaster',
    'ppt/slideLayouts/slideLayout1.xml': 'presentationml.slideLayout',
    'ppt/slideLayouts/slideLayout2.xml': 'presentationml.slideLayout',
    'ppt/theme/theme1.xml': 'theme',
  }
  return packageOf('ppt/presentation.xml', types, {
    'ppt/presentation.xml': `<p:presentation ${SLIDES}><p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="r0"/></p:sldMasterIdLst><p:sldSz cx="12192000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relations([
      ['slideMaster', 'slideMasters/slideMaster1.xml'],
      ['theme', 'theme/theme1.xml'],
    ]),
    'ppt/theme/theme1.xml': THEME,
    'ppt/slideMasters/slideMaster1.xml': `<p:sldMaster ${SLIDES}><p:cSld><p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>${tree(...usual(), shape('', [0, 0, 0.5, 19.25], fill('accent1')), shape('', [2, 17.5, 15, 1], '', company))}</p:cSld>
<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" ${accents} hlink="hlink" folHlink="folHlink"/>
<p:sldLayoutIdLst><p:sldLayoutId id="2147483649" r:id="r0"/><p:sldLayoutId id="2147483650" r:id="r1"/></p:sldLayoutIdLst>
<p:txStyles><p:titleStyle><a:lvl1pPr algn="l"><a:defRPr sz="3000" b="1">${fill('tx2')}</a:defRPr></a:lvl1pPr></p:titleStyle>
<p:bodyStyle><a:lvl1pPr marL="285750" indent="-285750"><a:buChar char="•"/><a:defRPr sz="2200">${fill('tx1')}</a:defRPr></a:lvl1pPr></p:bodyStyle></p:txStyles></p:sldMaster>`,
    'ppt/slideMasters/_rels/slideMaster1.xml.rels': relations([
      ['slideLayout', '../slideLayouts/slideLayout1.xml'],
      ['slideLayout', '../slideLayouts/slideLayout2.xml'],
      ['theme', '../theme/theme1.xml'],
    ]),
    'ppt/slideLayouts/slideLayout1.xml': layout(
      'title',
      '封面',
      shape('type="ctrTitle"', [3, 5, 28, 4], '', '', 'anchor="b"'),
      shape('type="subTitle" idx="1"', [3, 9.5, 28, 3]),
    ),
    'ppt/slideLayouts/slideLayout2.xml': layout('obj', '标题和内容', ...usual()),
    'ppt/slideLayouts/_rels/slideLayout1.xml.rels': ofMaster,
    'ppt/slideLayouts/_rels/slideLayout2.xml.rels': ofMaster,
  })
}
