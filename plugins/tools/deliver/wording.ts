// What the words around a figure say of it: which way it goes, how exact it is, and of which row and column it is.
import type { Placed } from './lines.ts'
import { plain } from './words.ts'

const NEAR_CHARS = 60

export const CHANGE =
  /[环同]比|增[长幅速减量]|变[化动]|差[额值异]|涨跌|\b(change|growth|diff(erence)?|variance|yoy|mom|wow)\b|Δ/i

const LINK = String.raw`(?:\s|:|了|约|近|为|是|达到?|超过|逾|总?额|\b(?:by|of|was|is|about|nearly|over|around)\b){0,6}$`
const leading = (words: string): RegExp => new RegExp(`(?:${words})${LINK}`, 'i')
const trailing = (words: string): RegExp => new RegExp(String.raw`^\s?(?:${words})`, 'i')

/** Words that make a figure negative, and those that make it positive: before it, after it, and as its heading. */
const SIGNS = {
  change: {
    before: [
      leading(
        String.raw`下[降滑跌]|降低|减少|回落|负增长|[降跌]幅?|减|\b(?:down|fell|drop(?:ped)?|decreased?|declined?)`,
      ),
      leading(String.raw`增[长加幅]?|上[升涨]|提[升高]|涨幅|\b(?:up|rose|grew|increased?|gained|growth|rise)`),
    ],
    after: [
      trailing(String.raw`的(?:[降跌]幅|下[降滑])|(?:decrease|decline|drop|fall|lower)\b`),
      trailing(String.raw`的(?:[增涨]幅|增长)|(?:increase|rise|growth|higher)\b`),
    ],
    heading: [/^[^增涨升]*(下降|[降跌]幅|减少)|^(decrease|decline)/i, CHANGE],
  },
  balance: {
    before: [
      leading(String.raw`亏损?|净流出|赤字|逆差|\b(?:loss|deficit|outflow)`),
      leading(String.raw`利润|盈[利余]|净流入|顺差|\b(?:profit|(?:net|operating) income|surplus|inflow)`),
    ],
    after: [
      trailing(String.raw`的亏损|(?:net )?(?:loss|deficit)\b`),
      trailing(String.raw`的利润|(?:net )?(?:profit|surplus)\b`),
    ],
    heading: [/^净?亏损|^(net |operating )?(loss|deficit)/i, /利润|\b(profit|(net|operating) income)\b/i],
  },
}

const before = ({ line, start }: Placed): string => plain(line.text.slice(Math.max(start - NEAR_CHARS, 0), start))
const after = ({ line, end }: Placed): string => plain(line.text.slice(end, end + NEAR_CHARS))

function signIn([negative, positive]: RegExp[], text = ''): number {
  return negative!.test(text) ? -1 : Number(positive!.test(text))
}

/** Each is 1, -1, or 0 where nothing says. */
export interface Signs {
  /** A rise or a fall. */
  change: number
  /** A profit or a loss. */
  balance: number
}

export function signsOf(figure: Placed): Signs {
  if (figure.amount < 0) return { change: -1, balance: -1 }
  const beside = (kind: keyof Signs): number =>
    signIn(SIGNS[kind].before, before(figure)) || signIn(SIGNS[kind].after, after(figure))
  const headed = signIn(SIGNS.change.heading, figure.columnHeading)
  // A rise of what is below zero is told as a fall: the loss fell by 70%.
  if (
    headed > 0 &&
    figure.line.figures.some(({ amount, columnHeading = '' }) => amount < 0 && !CHANGE.test(columnHeading))
  )
    return { change: 0, balance: 0 }
  const change = beside('change') || Number(before(figure).endsWith('+')) || headed
  return { change, balance: change ? 0 : beside('balance') || signIn(SIGNS.balance.heading, figure.rowHeading) }
}

/** Whether its words give as a change what its source gives as the level reached: `fell by` for `fell to`. */
export function mistakesLevel(figure: Placed, source: Placed): boolean {
  const isLevel = /(?:[至到]|\bto)\s*$/.test(before(source))
  return isLevel && signIn(SIGNS.change.before, before(figure)) !== 0
}

const EARLIER = /[上去前昨]|同期|期初|计划|预算|目标|\b(last|prev(ious)?|prior|plan|budget|target)\b/i

/** Whether the heading of a figure's column says that the other one is compared with it. */
export function isEarlier({ columnHeading: own = '' }: Placed, { columnHeading: other = '' }: Placed): boolean {
  const [a, b] = [own, other].map((heading) => Number(/(?:19|20)\d\d/.exec(heading)?.[0]))
  if (a! < b! || a! > b!) return a! < b!
  const [one, two] = [own, other].map((heading) => Number(/\d+/.exec(heading)?.[0]))
  return EARLIER.test(own) ? !EARLIER.test(other) : one! < two!
}

const MORE = /(?:超过?|逾|突破|高于|多于|至少|\b(?:over|above|more than|at least))了?\s*$/i
const LESS = /(?:不[足到]|[不未]超过|低于|少于|\b(?:under|below|less than|no more than|at most))\s*$/i
const ABOUT = /(?:[约近~≈]|约为|\b(?:about|around|roughly|approximately|nearly|almost|some))\s*$/i

/** How far below and above a figure its source may lie. That is further after "about", and one way after "over". */
export function leewayOf(figure: Placed): [number, number] {
  const { slack } = figure
  const amount = Math.abs(figure.amount)
  const words = before(figure)
  const lastPlace = 10 ** (/0*$/.exec(String(amount))?.[0].length ?? 0) * 2 * slack
  const far = Math.max(2 * slack, Math.min(lastPlace, amount / 4))
  if (LESS.test(words)) return [far, 0]
  if (MORE.test(words) || /[多余]/.test(figure.text)) return [0, far]
  const isRough = ABOUT.test(words) || after(figure).startsWith('左右')
  const near = isRough ? Math.max(slack, Math.min(lastPlace / 2, amount / 20)) : slack
  return [near, near]
}

/** So that one text includes another only by whole words. */
export function asWords(text: string): string {
  return ` ${(text.toLowerCase().match(/\p{Script=Han}|\d+|(?:(?!\p{Script=Han})\p{L})+/gu) ?? []).join(' ')} `
}

/** A heading as a sentence would name it. */
export function asName(heading: string): string {
  return asWords(heading.replaceAll(/\([^()]*\)/g, ''))
}

const CLAUSE_END = /[，。;、!?]|[,.]\s|\b(?:and|but|while)\b/
const COMPARED = /[从由较比]|\b(?:from|than|vs|versus|against|compared)\b/i

/** The row or column that the words of a figure name, if its source is in another. */
export function otherHeadingNamed(figure: Placed, source: Placed): string | undefined {
  const lead = before(figure).split(CLAUSE_END).at(-1)!
  const isInTable = figure.columnHeading !== undefined
  if (!source.tableNames || (!isInTable && COMPARED.test(lead))) return undefined
  const words = asWords(
    isInTable ? `${figure.rowHeading} ${figure.columnHeading}` : `${lead} ${after(figure).split(CLAUSE_END)[0]}`,
  )
  const otherThan = (heading = '', names: Map<string, string>): string | undefined => {
    const own = asName(heading)
    if (words.includes(own) || !own.trim() || CHANGE.test(heading)) return undefined
    for (const [name, written] of names)
      if (name.length > 3 && words.includes(name) && !own.includes(name)) return written
    return undefined
  }
  return (
    otherThan(source.rowHeading, source.tableNames.rows) ?? otherThan(source.columnHeading, source.tableNames.columns)
  )
}
