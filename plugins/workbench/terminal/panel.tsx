import {
  ChevronDown,
  ChevronUp,
  ClipboardPaste,
  Copy,
  Eraser,
  MessageSquarePlus,
  Plus,
  Search,
  SquareTerminal,
  Trash2,
} from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { type StoreApi, useStore } from 'zustand'
import {
  Button,
  ContextMenu,
  EmptyState,
  IconButton,
  type MenuGroup,
  Muted,
  SegmentedControl,
  TextInput,
  useFeed,
  useRequest,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { t } from './messages.ts'
import type { Screen } from './screen.ts'
import css from './terminal.module.css'

export interface PanelState {
  /** The terminal that the user chose, if it is still there. */
  activeId?: string
  screen?: Screen
  /** The user asked for the terminal, so it takes the focus as soon as it is there. */
  wantsFocus?: boolean
  finding?: boolean
}

export function Panel({ state }: { state: StoreApi<PanelState> }): ReactNode {
  const {
    actions,
    workbench: { report },
  } = useWindow()
  const request = useRequest()
  const cwd = useWorkbench((workbench) => workbench.cwd)
  const { value: terminals } = useFeed('terminal.list', cwd ? { cwd } : undefined)
  const { activeId, screen, finding } = useStore(state)
  const active = terminals?.find(({ id }) => id === activeId) ?? terminals?.at(-1)
  const create = (): void => actions.run('terminal.create', {})
  const toChat = (): void => actions.run('terminal.toChat', {})
  if (!terminals) return null
  if (!active)
    return (
      <EmptyState icon={SquareTerminal} title={t('none')} action={<Button onClick={create}>{t('create')}</Button>} />
    )

  function menu(): MenuGroup[] {
    const selection = screen?.terminal.getSelection() ?? ''
    const disabled = selection === ''
    return [
      {
        items: [
          { label: t('copy'), icon: Copy, disabled, onSelect: () => void navigator.clipboard.writeText(selection) },
          { label: t('paste'), icon: ClipboardPaste, onSelect: () => void screen?.paste().catch(report) },
          { label: t('toChat'), icon: MessageSquarePlus, disabled, onSelect: toChat },
          { label: t('clear'), icon: Eraser, onSelect: () => request('terminal.clear', { id: active!.id }) },
        ],
      },
    ]
  }

  return (
    <div className={css.panel}>
      <div className={css.bar}>
        <div className={css.tabs}>
          <SegmentedControl
            size="sm"
            label={t('terminals')}
            value={active.id}
            options={terminals.map(({ id, title }) => ({ value: id, label: title }))}
            onChange={(id) => state.setState({ activeId: id, wantsFocus: true })}
          />
          <IconButton size="sm" icon={Plus} label={t('create')} onClick={create} />
        </div>
        {finding && screen && (
          <Finder screen={screen} onClose={() => state.setState({ finding: false, wantsFocus: true })} />
        )}
        <IconButton size="sm" icon={Search} label={t('find')} onClick={() => state.setState({ finding: !finding })} />
        <IconButton size="sm" icon={MessageSquarePlus} label={t('toChat')} onClick={toChat} />
        <IconButton
          size="sm"
          icon={Trash2}
          label={t('kill')}
          onClick={() => request('terminal.kill', { id: active.id })}
        />
      </div>
      <ContextMenu groups={menu}>
        <ScreenView key={active.id} id={active.id} state={state} />
      </ContextMenu>
    </div>
  )
}

function ScreenView({ id, state }: { id: string; state: StoreApi<PanelState> }): ReactNode {
  const services = useWindow()
  const element = useRef<HTMLDivElement>(null)
  const [screen, setScreen] = useState<Screen>()
  const wantsFocus = useStore(state, (now) => now.wantsFocus && (now.activeId ?? id) === id)

  useEffect(() => {
    let gone = false
    let opened: Screen | undefined
    void import('./screen.ts').then(({ openScreen }) => {
      if (gone || !element.current) return
      opened = openScreen(element.current, id, services, () => state.setState({ finding: true }))
      state.setState({ screen: opened })
      setScreen(opened)
    })
    return () => {
      gone = true
      state.setState({ screen: undefined })
      opened?.dispose()
    }
  }, [id, services, state])

  useEffect(() => {
    if (!wantsFocus || !screen) return
    screen.terminal.focus()
    state.setState({ wantsFocus: false })
  }, [wantsFocus, screen, state])

  return <div ref={element} className={css.screen} />
}

function focus(input: HTMLInputElement | null): void {
  input?.focus()
}

function Finder({ screen: { search }, onClose }: { screen: Screen; onClose(this: void): void }): ReactNode {
  const [query, setQuery] = useState('')
  const [found, setFound] = useState(true)

  function onKeyDown({ key, shiftKey }: KeyboardEvent): void {
    if (key === 'Escape') onClose()
    if (key === 'Enter') setFound(shiftKey ? search.findNext(query) : search.findPrevious(query))
  }

  function onChange(text: string): void {
    setQuery(text)
    setFound(search.findPrevious(text, { incremental: true }) || text === '')
  }

  return (
    <div className={css.finder}>
      {!found && <Muted>{t('noMatch')}</Muted>}
      <TextInput
        ref={focus}
        aria-label={t('find')}
        value={query}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={onKeyDown}
      />
      <IconButton size="sm" icon={ChevronUp} label={t('previous')} onClick={() => search.findPrevious(query)} />
      <IconButton size="sm" icon={ChevronDown} label={t('next')} onClick={() => search.findNext(query)} />
    </div>
  )
}
