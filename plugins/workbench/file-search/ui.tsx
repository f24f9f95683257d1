import { CaseSensitive, Regex, Search, WholeWord } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { createStore, type StoreApi, useStore } from 'zustand'
import type { Context } from '#sdk'
import {
  defineMessages,
  FileRow,
  IconButton,
  Notice,
  SidebarBody,
  Spinner,
  Stack,
  TextBox,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import type { Hit, Query } from './index.ts'
import css from './search.module.css'

export const name = 'file-search'
export const inject = ['slots', 'actions', 'workbench']

const t = defineMessages({
  search: 'Search',
  inFiles: 'Search in files',
  include: 'Files, such as *.ts',
  matchCase: 'Match case',
  wholeWord: 'Whole word',
  regex: 'Regular expression',
  found_one: '{{count}} matching line',
  found_other: '{{count}} matching lines',
  nothing: 'Nothing matches. Files that git ignores are not searched.',
  skipped_one: '{{count}} file could not be read as text, or only in part.',
  skipped_other: '{{count}} files could not be read as text, or only in part.',
  truncated: 'The first {{count}} lines. Narrow the search for the rest.',
})

const SWITCHES = { matchCase: CaseSensitive, wholeWord: WholeWord, regex: Regex }
const TYPING_PAUSE_MS = 200
const INPUT_ID = 'file-search-text'

type Form = Omit<Query, 'cwd'>

export function apply(ctx: Context): void {
  const { slots, actions, workbench } = ctx
  const form = createStore<Form>(() => ({ text: '', include: '', matchCase: false, wholeWord: false, regex: false }))

  function show(): void {
    workbench.show('sidebar', name)
    requestAnimationFrame(() => document.querySelector<HTMLInputElement>(`#${INPUT_ID}`)?.select())
  }

  const entry = { id: name, order: -40, label: () => t('search') }
  slots.add('activityBar', { ...entry, icon: Search })
  slots.add('sidebar', { ...entry, view: (): ReactNode => <SearchView form={form} /> })
  actions.register({ id: 'search.show', label: () => t('inFiles'), shortcut: 'Mod+Shift+F', menu: 'edit', run: show })
}

function SearchView({ form }: { form: StoreApi<Form> }): ReactNode {
  const { actions } = useWindow()
  const cwd = useWorkbench((state) => state.cwd)
  const typed = useStore(form)
  const [query, setQuery] = useState(typed)
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [typed])
  const { value, error } = useFeed('search.files', cwd && query.text ? { ...query, cwd } : undefined)
  const hits = value?.hits ?? []

  function row(index: number, { path, line, column, before, match, after, note }: Hit): ReactNode {
    const open = (): void => actions.run('file.open', { path, line, column, preview: true })
    return (
      <>
        {hits[index - 1]?.path !== path && <FileRow path={path} onOpen={open} />}
        <button type="button" className={css.hit} onClick={open}>
          {note && <span className={css.note}>{note}</span>}
          {before}
          <mark>{match}</mark>
          {after}
        </button>
      </>
    )
  }

  const controls = (
    <>
      <Stack direction="row" gap={1}>
        <TextBox id={INPUT_ID} label={t('inFiles')} value={typed.text} onChange={(text) => form.setState({ text })} />
        {(Object.keys(SWITCHES) as (keyof typeof SWITCHES)[]).map((key) => (
          <IconButton
            key={key}
            size="sm"
            variant={typed[key] ? 'primary' : 'ghost'}
            icon={SWITCHES[key]}
            label={t(key)}
            aria-pressed={typed[key]}
            onClick={() => form.setState({ [key]: !typed[key] })}
          />
        ))}
      </Stack>
      <TextBox label={t('include')} value={typed.include} onChange={(include) => form.setState({ include })} />
      {error && <Notice tone="error">{error.message}</Notice>}
      {value && !value.unfinished ? (
        <output className={css.summary}>
          {hits.length === 0 ? t('nothing') : t(value.truncated ? 'truncated' : 'found', { count: hits.length })}
          {value.skipped > 0 && <div>{t('skipped', { count: value.skipped })}</div>}
        </output>
      ) : (
        query.text && !error && <Spinner />
      )}
    </>
  )
  return (
    <SidebarBody controls={controls}>
      <Virtuoso data={hits} itemContent={row} />
    </SidebarBody>
  )
}
