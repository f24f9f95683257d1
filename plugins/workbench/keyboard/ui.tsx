import { Keyboard, RotateCcw, X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useState } from 'react'
import { useStore } from 'zustand'
import type { Context } from '#sdk'
import {
  Button,
  currentLanguage,
  defineMessages,
  IconButton,
  type ListedAction,
  Row,
  sameShortcut,
  Section,
  Shortcut,
  shortcutOf,
  useRequest,
  useWindow,
} from '#sdk/ui'

export const name = 'keyboard'
export const inject = ['slots', 'actions', 'kernel']

const t = defineMessages({
  keyboard: 'Keyboard',
  shortcuts: 'Keyboard shortcuts',
  hint: 'Click a shortcut and press the new keys. In a browser, a few cannot be used, such as Ctrl+W.',
  change: 'Change the keys of: {{label}}',
  press: 'Press the keys…',
  none: 'None',
  remove: 'Remove the keys of: {{label}}',
  reset: 'Reset the keys of: {{label}}',
  shared: 'The same keys as: {{label}}',
})

export function apply(ctx: Context): void {
  const { actions, kernel } = ctx
  ctx.effect(() => kernel.watch('keyboard.shortcuts', {}, (shortcuts) => actions.rebind(shortcuts)))
  ctx.slots.add('settingsPage', { id: 'keyboard', order: 50, icon: Keyboard, label: () => t('keyboard'), view: Page })
  actions.register({
    id: 'keyboard.open',
    label: () => t('shortcuts'),
    menu: 'file',
    run: () => actions.run('settings.open', { page: 'keyboard' }),
  })
}

function Page(): ReactNode {
  const listed = useStore(useWindow().actions.listed).toSorted((a, b) =>
    a.label().localeCompare(b.label(), currentLanguage()),
  )
  const rivalOf = ({ id, shortcut }: ListedAction): ListedAction | undefined =>
    listed.find((other) => other.id !== id && shortcut && other.shortcut && sameShortcut(shortcut, other.shortcut))
  return (
    <Section title={t('shortcuts')} description={t('hint')}>
      {listed.map((action) => (
        <Binding key={action.id} action={action} rival={rivalOf(action)} />
      ))}
    </Section>
  )
}

function Binding({
  action: { id, label, shortcut, defaultShortcut },
  rival,
}: {
  action: ListedAction
  rival?: ListedAction
}): ReactNode {
  const request = useRequest()
  const [recording, setRecording] = useState(false)
  const named = { label: label() }

  function save(value: string | null | undefined): void {
    setRecording(false)
    request('settings.set', { path: ['keybindings', id], value })
  }

  function record(event: KeyboardEvent): void {
    if (!recording || event.key === 'Tab') return
    event.preventDefault()
    const pressed = shortcutOf(event)
    if (event.key === 'Escape') setRecording(false)
    else if (pressed) save(pressed === defaultShortcut ? undefined : pressed)
  }

  const keys = shortcut ? <Shortcut keys={shortcut} /> : t('none')
  return (
    <Row label={label()} description={rival ? t('shared', { label: rival.label() }) : id}>
      <Button
        variant="ghost"
        size="sm"
        aria-label={t('change', named)}
        onClick={() => setRecording(true)}
        onBlur={() => setRecording(false)}
        onKeyDown={record}
      >
        {recording ? t('press') : keys}
      </Button>
      {shortcut === defaultShortcut ? (
        <IconButton size="sm" icon={X} label={t('remove', named)} disabled={!shortcut} onClick={() => save(null)} />
      ) : (
        <IconButton size="sm" icon={RotateCcw} label={t('reset', named)} onClick={() => save(undefined)} />
      )}
    </Row>
  )
}
