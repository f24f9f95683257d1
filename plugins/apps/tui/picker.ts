import { fuzzyFilter, Input, parseKey, type SelectItem, SelectList } from '@earendil-works/pi-tui'
import { t } from './messages.ts'
import { bold, dim, LIST_THEME, inertLine } from './style.ts'

const VISIBLE_ITEMS = 10
const LIST_KEYS = ['up', 'down', 'pageUp', 'pageDown', 'enter']

/** A list to pick from, which typing narrows. `done` gets nothing if it is closed. */
export class Picker {
  private readonly filter = new Input({ prompt: '› ' })
  private readonly items: SelectItem[]
  private list?: SelectList

  constructor(
    private readonly title: string,
    items: SelectItem[],
    private readonly done: (value?: string) => void,
  ) {
    this.items = items.map((item) => ({
      ...item,
      label: inertLine(item.label),
      description: inertLine(item.description ?? ''),
    }))
    this.filter.focused = true
    this.filter.onEscape = () => done()
    this.narrow()
  }

  press(key: string): void {
    if (LIST_KEYS.includes(parseKey(key) ?? '')) return this.list?.handleInput(key)
    this.filter.handleInput(key)
    this.narrow()
  }

  render(width: number): string[] {
    const list = this.list?.render(width) ?? [dim(t('noMatch'))]
    return ['', bold(this.title), ...this.filter.render(width), ...list, dim(t('pickKeys'))]
  }

  private narrow(): void {
    const matches = fuzzyFilter(this.items, this.filter.getValue(), ({ label }) => label)
    const layout = { minPrimaryColumnWidth: 16, maxPrimaryColumnWidth: 52 }
    this.list = matches.length > 0 ? new SelectList(matches, VISIBLE_ITEMS, LIST_THEME, layout) : undefined
    if (this.list) this.list.onSelect = ({ value }) => this.done(value)
  }
}
