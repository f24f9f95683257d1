import { Dialog } from 'radix-ui'
import { type FocusEvent, type ReactNode, useRef, useState } from 'react'
import type { Context } from '#sdk'
import { addOverlay, currentLanguage, defineMessages, matching, translate, usePickList, useSlot } from '#sdk/ui'
import css from './palette.module.css'

export const name = 'palette'
export const inject = ['slots', 'actions']

const t = defineMessages({
  palette: 'Command palette',
  commands: 'Type the name of a command',
  results: 'Results',
  nothing: 'Nothing matches.',
})

const COMMANDS = '>'

export function apply(ctx: Context): void {
  const { actions, slots } = ctx
  const show = addOverlay(slots, name)
  let recent: string[] = []

  function run(id: string): void {
    recent = [id, ...recent.filter((other) => other !== id)]
    actions.run(id, {})
  }

  slots.add('quickPick', {
    id: 'commands',
    prefix: COMMANDS,
    placeholder: () => t('commands'),
    search(query) {
      const rank = (id: string): number => (recent.includes(id) ? recent.indexOf(id) : recent.length)
      const items = actions.listed
        .getState()
        .map(({ id, label, shortcut }) => ({ key: id, label: label(), shortcut, run: () => run(id) }))
      return matching(
        query,
        items.sort((a, b) => rank(a.key) - rank(b.key) || a.label.localeCompare(b.label, currentLanguage())),
      )
    },
  })
  actions.register({
    id: 'palette.open',
    label: () => t('palette'),
    shortcut: 'Mod+Shift+P',
    menu: 'view',
    run: ({ text = COMMANDS }) => show((close) => <Palette key={text} initial={text} onClose={close} />),
  })
}

function Palette({ initial, onClose }: { initial: string; onClose(this: void): void }): ReactNode {
  const [text, setText] = useState(initial)
  const opener = useRef(document.activeElement as HTMLElement | null)
  const picked = useRef<{ run(): void }>(undefined)
  // A Chinese input method types 》 for >.
  const typed = text.replace(/^[》＞]/, COMMANDS)
  const sources = useSlot('quickPick').filter(({ prefix }) => typed.startsWith(prefix))
  const [source] = sources.toSorted((a, b) => b.prefix.length - a.prefix.length)

  const picks = usePickList({
    label: t('results'),
    query: typed,
    ownsEnter: true,
    search: () => source?.search(typed.slice(source.prefix.length).trim()) ?? [],
    onPick(item) {
      picked.current = item
      onClose()
    },
  })

  /** A view that loads late takes the focus, and would get the rest of what is typed. It has its turn afterwards. */
  function holdFocus({ target, relatedTarget }: FocusEvent<HTMLInputElement>): void {
    if (!(relatedTarget instanceof HTMLElement) || relatedTarget.closest('[role=dialog], [role=menu]')) return
    opener.current = relatedTarget
    target.focus()
  }

  /** The pick runs last, so that it finds the focus where the user left it, and may move it on. */
  function finish(event: Event): void {
    event.preventDefault()
    opener.current?.focus()
    picked.current?.run()
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Content
          className={css.palette}
          aria-describedby={undefined}
          onOpenAutoFocus={keepCaret}
          onCloseAutoFocus={finish}
        >
          <Dialog.Title hidden>{t('palette')}</Dialog.Title>
          <input
            ref={focusAtEnd}
            className={css.input}
            // oxlint-disable-next-line jsx-a11y/role-has-required-aria-props
            role="combobox"
            aria-expanded={Boolean(picks.list)}
            aria-label={source?.placeholder() ?? t('palette')}
            placeholder={source?.placeholder()}
            spellCheck={false}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onBlur={holdFocus}
            onKeyDown={picks.onKeyDown}
            {...picks.inputProps}
          />
          {picks.list ??
            (picks.settled && <output className={css.nothing}>{translate(picks.error) ?? t('nothing')}</output>)}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  )
}

/** The dialog's own way to focus would select the prefix, and the first keystroke would replace it. */
function keepCaret(event: Event): void {
  event.preventDefault()
}

function focusAtEnd(input: HTMLInputElement | null): void {
  input?.focus()
  input?.setSelectionRange(input.value.length, input.value.length)
}
