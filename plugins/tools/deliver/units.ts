// What a number is a number of: its unit and its scale, as they stand beside it or in a heading.
import { literalPattern } from '#sdk/shared'

export interface Unit {
  /** What it may measure. `$` may be any dollar. */
  kinds: string[]
  /** To the other units of its kind. */
  factor: number
}

/** What is absent has not been said. */
export interface Measure {
  scale?: number
  unit?: Unit
  /** The 吨 of 元/吨. */
  per?: Unit
  /** Of a note such as `in millions, except per share amounts`. */
  exceptsPrices?: boolean
  /** As it is written. */
  words: string
}

const SCALES = tableOf([
  [1e2, '百'],
  [1e3, '千 仟 k K thousand thousands Thousand Thousands Tsd. Tsd'],
  [1e4, '万 萬'],
  [1e5, '十万 lakh lakhs'],
  [1e6, '百万 百萬 M MM mn mln million millions Million Millions Millionen Mio. Mio'],
  [1e7, '千万 千萬 crore crores'],
  [1e8, '亿 億'],
  [1e9, '十亿 bn billion billions Billion Billions Mrd. Mrd'],
  [1e10, '百亿'],
  [1e11, '千亿'],
  [1e12, '万亿 trillion trillions'],
])
/** Beside a currency these are scales, and elsewhere units or nothing. */
const MONEY_SCALES = tableOf([
  [1e3, "'000 ’000 000s 000"],
  [1e6, 'm mm'],
  [1e9, 'B b'],
])

const DOLLARS = ['USD', 'HKD', 'TWD', 'SGD', 'AUD', 'CAD']
const unit = (kind: string | string[], factor = 1): Unit => ({ kinds: [kind].flat(), factor })

const CURRENCIES = tableOf([
  [unit('CNY'), '元 圆 块钱 人民币 元人民币 RMB CNY yuan Yuan'],
  [unit(['CNY', 'JPY']), '¥'],
  [unit(DOLLARS), '$ dollar dollars Dollars'],
  [unit('USD'), '美元 美金 US$ USD'],
  [unit('HKD'), '港元 港币 HK$ HKD'],
  [unit('TWD'), '新台币 NT$ TWD'],
  [unit('SGD'), '新加坡元 S$ SGD'],
  [unit('AUD'), '澳元 A$ AUD'],
  [unit('CAD'), '加元 C$ CAD'],
  [unit('EUR'), '欧元 € EUR euro euros Euro'],
  [unit('GBP'), '英镑 £ GBP'],
  [unit('JPY'), '日元 円 JPY yen'],
  [unit('KRW'), '韩元 ₩ KRW'],
  [unit('INR'), '卢比 ₹ INR'],
  [unit('CHF'), '瑞士法郎 CHF'],
])

export const PERCENT = unit('share', 0.01)
export const POINTS = unit('points', 0.01)
export const COUNT = unit('count')

const UNITS = new Map([
  ...CURRENCIES,
  ...tableOf([
    [PERCENT, '% percent'],
    [unit('share', 0.001), '‰'],
    [POINTS, '个百分点 百分点 pp ppt pct. percentage_point percentage_points'],
    [unit('points', 0.0001), '个基点 bp bps basis_points'],
    [COUNT, '个 件 人 人次 名 位 次 单 笔 家 户 台 辆 条 项 份 套 张 箱 只 例 场 起 篇 股 pcs units'],
    [unit('mass', 1e-3), '克 g grams'],
    [unit('mass', 0.5), '斤'],
    [unit('mass'), '千克 公斤 kg'],
    [unit('mass', 1e3), '吨 t tonne tonnes'],
    [unit('length', 1e-3), '毫米 mm'],
    [unit('length', 1e-2), '厘米 cm'],
    [unit('length'), '米 m metres meters'],
    [unit('length', 1e3), '千米 公里 km'],
    [unit('area'), '平方米 平米 ㎡ m² m^{2} sqm'],
    [unit('area', 1e4 / 15), '亩'],
    [unit('area', 1e4), '公顷 ha'],
    [unit('area', 1e6), '平方公里 平方千米 km² km^{2}'],
    [unit('volume', 1e-3), '毫升 ml mL'],
    [unit('volume'), '升 L litres liters'],
    [unit('volume', 1e3), '立方米 m³ m^{3}'],
    [unit('time', 1e-3), '毫秒 ms'],
    [unit('time'), '秒 s sec second seconds'],
    [unit('time', 60), '分钟 min minute minutes'],
    [unit('time', 3600), '小时 个小时 h hr hrs hour hours'],
    [unit('time', 86_400), '天 day days'],
    [unit('months'), '个月 month months'],
    [unit('power'), '千瓦 kW'],
    [unit('power', 1e3), '兆瓦 MW'],
    [unit('energy'), '千瓦时 kWh'],
    [unit('energy', 1e3), '兆瓦时 MWh'],
    [unit('heat'), '千卡 kcal'],
    [unit('data', 2 ** 10), 'KB kB KiB'],
    [unit('data', 2 ** 20), 'MB MiB'],
    [unit('data', 2 ** 30), 'GB GiB'],
    [unit('data', 2 ** 40), 'TB TiB'],
    [unit('times'), '倍 times'],
  ]),
])

function tableOf<Value>(rows: [Value, string][]): Map<string, Value> {
  return new Map(rows.flatMap(([value, names]) => names.split(' ').map((name) => [name.replace('_', ' '), value])))
}

/** The longest first, and no start of a longer word. */
function anyOf(names: Iterable<string>): string {
  const sorted = [...names].toSorted((a, b) => b.length - a.length)
  return sorted.map((name) => literalPattern(name) + (/[a-z]$/i.test(name) ? '(?![A-Za-z])' : '')).join('|')
}

const SCALE = anyOf(SCALES.keys())
const UNIT = anyOf(UNITS.keys())
const CURRENCY = anyOf(CURRENCIES.keys())

/** For a pattern: the currencies that stand before a number. */
export const CURRENCY_SIGN = [...CURRENCIES.keys()]
  .filter((name) => /^(人民币|[A-Z]{0,3}\p{Sc}?)$/u.test(name))
  .toSorted((a, b) => b.length - a.length)
  .map(literalPattern)
  .join('|')

// 千克 is a unit, and no thousand 克.
const AFTER_NUMBER = new RegExp(
  String.raw`[多余]?(?:\s{0,3}(?!千[克米瓦卡])(${SCALE})[多余]?)?(?:\s{0,3}(?:of )?(${UNIT}))?`,
  'y',
)
const SHORT_SCALE = /[mbB](?![A-Za-z])/y

const DIVISORS = new Map([
  ...UNITS,
  ...tableOf([
    [unit('time', 86_400), '日'],
    [unit('time', 604_800), '周 week'],
    [unit('months'), '月 mo'],
    [unit('months', 12), '年 year yr annum'],
    [unit('mass', 1e3), 'ton'],
  ]),
])
const DIVISOR = anyOf(DIVISORS.keys())
const PER_AFTER = new RegExp(String.raw`^\s?(?:/|每|per )\s?(${DIVISOR})`)
const PER_BEFORE = new RegExp(String.raw`每(${DIVISOR})[^\d，。,;每]{0,4}$`)

/** What a figure between these words is given per, as in `每吨 35 元` or `$35 per tonne`. */
export function divisorBetween(before: string, after: string): Unit | undefined {
  return DIVISORS.get((PER_AFTER.exec(after) ?? PER_BEFORE.exec(before))?.[1] ?? '')
}

/** What is written from this position on, just after a number that has this currency before it. */
export function measureAfter(text: string, at: number, currency = ''): Measure {
  SHORT_SCALE.lastIndex = AFTER_NUMBER.lastIndex = at
  const [short] = (currency && SHORT_SCALE.exec(text)) || []
  if (short) return { scale: MONEY_SCALES.get(short), unit: CURRENCIES.get(currency), words: short }
  const [words = '', scale = '', name = ''] = AFTER_NUMBER.exec(text)!
  // A sign such as ¥ is often set before every number of a table that is in thousands.
  const isWhole = name !== '' && !/^\p{Sc}$/u.test(name)
  return { scale: SCALES.get(scale) ?? (isWhole ? 1 : undefined), unit: UNITS.get(currency || name), words }
}

const MONEY_SCALE = anyOf(new Set([...SCALES.keys(), ...MONEY_SCALES.keys()]))
const NAMED = [
  String.raw`(?<name>${UNIT})`,
  String.raw`(?<scale>${SCALE}|'000|’000|000s)(?:\s?(?:of )?(?:U\.?S\.? )?(?:(?<name>${UNIT})|\p{Script=Han}))?`,
  String.raw`(?<name>${CURRENCY})\s?(?:in )?(?<scale>${MONEY_SCALE})(?:元)?`,
  String.raw`(?<scale>[TkKM])(?<name>EUR|USD|CHF|RMB|€|\$)`,
].map((pattern) => new RegExp(`^(?:(?:[Aa]mounts |[Ff]igures )?[Ii]n )?(?:${pattern})$`, 'u'))

/** Headings come in capitals too. The case of a shorter name, such as `m` or `MB`, is part of it. */
const SPELLINGS = new Map([...SCALES.keys(), ...UNITS.keys()].map((name) => [name.toLowerCase(), name]))
const respelled = (words: string): string =>
  words.replaceAll(
    /[a-z]{3,}|\b(?:in|of)\b/gi,
    (word) => SPELLINGS.get(word.toLowerCase()) ?? (/^(in|of|per)$/i.test(word) ? word.toLowerCase() : word),
  )

/** Of words that are nothing but a measure, such as `万元`, `USD m` or `元/件`. */
export function measureNamed(written: string): Measure | undefined {
  const words = written.trim()
  const [numerator = ''] = respelled(words).split(/\s?\/\s?| per /)
  const found = NAMED.map((pattern) => pattern.exec(numerator)?.groups).find(Boolean)
  if (!found) return undefined
  const { scale = '', name = '' } = found
  const factor = SCALES.get(scale) ?? MONEY_SCALES.get(scale) ?? (scale === 'T' ? 1e3 : undefined)
  const per = divisorBetween('', words.slice(numerator.length))
  return { scale: factor ?? (/^\p{Sc}$/u.test(name) ? undefined : 1), unit: UNITS.get(name), per, words }
}

const NOTE = /单\s*位\s*(?::|均?为)\s*([^()。;]{1,30})|\b[Uu]nits?\s*:\s*([^().;]{1,30})/
const IN_SCALE = new RegExp(
  String.raw`(?:(?:${CURRENCY}) )?\bin (?:(?:${CURRENCY}) )?(?:thousand|million|billion)s(?: of (?:U\.?S\.? )?(?:${CURRENCY}))?`,
  'i',
)
const AT_END = new RegExp(String.raw`(?:(?:十万|百万|千万|万|亿|千)(?:${UNIT})|%|(?<=[\s,_/，])[^\s,_/，]+(?: \S+)?)$`)

/** The measures that a note such as `单位：万元` or `in thousands` gives. */
export function measuresInNote(text: string): Measure[] {
  const [, chinese, english] = NOTE.exec(text) ?? []
  const listed = (chinese ?? english)?.split(/[,，、]|\s{2,}|\s\|/) ?? IN_SCALE.exec(text) ?? []
  const measures = listed.flatMap((words) => measureNamed(words) ?? measureNamed(words.trim().split(' ')[0]!) ?? [])
  return /except[^.]{0,40}per.share|除每股|每股.{0,6}除外/i.test(text)
    ? measures.map((each) => ({ ...each, exceptsPrices: true }))
    : measures
}

/** Those that a heading gives, such as `本周(万元)`, `Revenue, $m` or `占比%`. */
export function measuresInHeading(heading: string): Measure[] {
  const text = heading.trim().replace(/:$/, '')
  const bracketed = [...text.matchAll(/[([【]([^()[\]【】]{1,40})[)\]】]/g)].flatMap(([, inside]) =>
    inside!.split(/[,，、;]/).flatMap((words) => measureNamed(words) ?? []),
  )
  const found = [...bracketed, ...measuresInNote(text)]
  if (found.length > 0) return found
  const [ending = text] = AT_END.exec(text.slice(-40)) ?? []
  const last = measureNamed(ending) ?? measureNamed(ending.split(' ').at(-1)!)
  // `Plan B` and `Team M` name no measure.
  return last && !/^[A-Za-z]$/.test(last.words) ? [last] : []
}

export function isMoney(of: Unit | undefined): boolean {
  return /^[A-Z]{3}$/.test(of?.kinds[0] ?? '')
}

export function isShare(of: Unit | undefined): boolean {
  return of?.kinds[0] === 'share' || of?.kinds[0] === 'points'
}

/** Whether they can measure the same thing. One that has not been said can measure anything. */
export function areAlike(a: Unit | undefined, b: Unit | undefined): boolean {
  return !a || !b || a.kinds.some((kind) => b.kinds.includes(kind))
}
