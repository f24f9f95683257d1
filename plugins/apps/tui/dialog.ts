import { Input, matchesKey, parseKey } from '@earendil-works/pi-tui'
import { t } from './messages.ts'
import { accent, bold, dim, hanging, inert, plain, yellow } from './style.ts'

/** The keyboard has to be still for this long before a key counts as an answer. */
const ARMING_MS = 600
const MAX_WORD_CHARS = 10_000
/** The composer and the status line, which stand below a dialog. */
const LINES_BELOW = 7

/** Each returns the menu to show next, unless it settles the request. */
export type Choice = { label: string; note?: string } & (
  | { pick(): Menu | void }
  | { submit(text: string): Menu | void }
)

export interface Menu {
  title: string
  body(width: number): string[]
  choices: Choice[]
  /** A menu that follows from a tick keeps its place. */
  selected?: number
}

/** A request that waits for an answer. Nothing is selected at first, and keys that it does not want go to the composer. */
export class Dialog {
  private selected?: number
  /** A digit selects, but turns out to be text if more is typed after it. */
  private digit = ''
  private input?: Input
  private isArmed = false
  private arming?: NodeJS.Timeout

  constructor(
    private menu: Menu,
    private readonly changed: () => void,
  ) {}

  get isTyping(): boolean {
    return this.input !== undefined
  }

  close(): void {
    clearTimeout(this.arming)
  }

  /** Returns the keys that were meant for the composer. */
  press(key: string): string[] {
    if (!this.isArmed) return this.yieldTo(key)
    if (this.input) {
      this.input.handleInput(key)
      return []
    }
    const { length } = this.menu.choices
    const name = parseKey(key) ?? ''
    const number = this.digit || !/^[1-9]$/.test(name) ? undefined : Number(name)
    if (name === 'down') this.select(((this.selected ?? -1) + 1) % length)
    else if (name === 'up') this.select(((this.selected ?? 0) + length - 1) % length)
    else if (number !== undefined && number <= length) this.select(number - 1, key)
    else if (matchesKey(key, 'enter') && this.selected !== undefined) this.confirm(this.menu.choices[this.selected]!)
    else return this.yieldTo(key)
    return []
  }

  render(width: number, height: number, behind: string): string[] {
    if (!this.arming) this.awaitStillness()
    const { title, choices } = this.menu
    const body = this.menu.body(width)
    const offered = choices.flatMap(({ label, note }, index) => {
      const isSelected = index === this.selected
      const paint = isSelected ? accent : this.isArmed ? plain : dim
      const text = paint(inert(label)) + (note ? dim(`  ${inert(note)}`) : '')
      return hanging(paint(`${isSelected ? '❯' : ' '} ${index + 1}. `), text, width)
    })
    const heading = hanging(yellow('? '), bold(inert(title)) + dim(behind), width)
    const overflows = heading.length + body.length + offered.length + LINES_BELOW > height
    return [
      '',
      ...heading,
      ...body,
      overflows ? yellow(t('scrollUp', { count: body.length })) : '',
      ...offered,
      ...(this.input?.render(width) ?? []),
      dim(t(this.input ? 'typeKeys' : this.isArmed ? 'chooseKeys' : 'arming')),
    ]
  }

  private select(index: number | undefined, digit = ''): void {
    this.selected = index
    this.digit = digit
  }

  /** The user is writing again, so the dialog waits for them to stop. */
  private yieldTo(key: string): string[] {
    const keys = [this.digit, key].filter(Boolean)
    this.select(undefined)
    this.awaitStillness()
    return keys
  }

  private awaitStillness(): void {
    this.isArmed = false
    clearTimeout(this.arming)
    // If the process was busy, keys typed meanwhile are read after the timers and before the immediates.
    const arming = setTimeout(() => setImmediate(arm), ARMING_MS)
    const arm = (): void => {
      this.isArmed = this.arming === arming
      this.changed()
    }
    this.arming = arming
  }

  private confirm(choice: Choice): void {
    if ('pick' in choice) return this.show(choice.pick())
    this.input = new Input({ prompt: '  › ' })
    this.input.focused = true
    this.input.onSubmit = (text) => this.show(choice.submit(text.trim().slice(0, MAX_WORD_CHARS)))
    this.input.onEscape = () => this.show(this.menu)
  }

  private show(next: Menu | void): void {
    this.input = undefined
    this.menu = next ?? this.menu
    this.select(next?.selected)
  }
}
