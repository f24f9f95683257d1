import { CombinedAutocompleteProvider, Editor, type TUI } from '@earendil-works/pi-tui'
import type { ListedCommand } from './commands.ts'
import { dim, inert, LIST_THEME, inertLine } from './style.ts'

/** The names of files are foreign text too. */
class Completions extends CombinedAutocompleteProvider {
  override async getSuggestions(
    ...place: Parameters<CombinedAutocompleteProvider['getSuggestions']>
  ): ReturnType<CombinedAutocompleteProvider['getSuggestions']> {
    const found = await super.getSuggestions(...place)
    const items = found?.items.filter(({ value }) => inertLine(value) === value) ?? []
    return found && items.length > 0 ? { ...found, items } : null
  }
}

export class Composer extends Editor {
  constructor(tui: TUI) {
    super(tui, { borderColor: dim, selectList: LIST_THEME }, { paddingX: 1 })
  }

  offer(commands: ListedCommand[], cwd: string): void {
    const listed = commands.map(({ name, description, argumentHint }) => ({
      name,
      description: inertLine(description),
      argumentHint: argumentHint && inertLine(argumentHint),
    }))
    this.setAutocompleteProvider(new Completions(listed, cwd))
    // That closes the list of someone who is typing a command already, and Tab opens it.
    if (/^\/[^\s/]*$/.test(this.getText())) this.handleInput('\t')
  }

  /** Puts a message back, before whatever has been typed since. */
  restore(text: string): void {
    this.setText([inert(text), this.getExpandedText()].filter(Boolean).join('\n'))
  }
}
