import { Replace, Search } from 'lucide-react'
import { type ReactNode, useDeferredValue } from 'react'
import { createStore, useStore } from 'zustand'
import type { Context } from '#sdk'
import { EmptyState, FileDiff, LoadState, type MainViewProps, useFeed, useLast, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'
import { type Form, INPUT_ID, PREVIEW_VIEW, SearchView } from './search-view.tsx'

export const name = 'file-search'
export const inject = ['slots', 'actions', 'workbench']

export function apply(ctx: Context): void {
  const { slots, actions, workbench } = ctx
  const form = createStore<Form>(() => ({ text: '', include: '', matchCase: false, wholeWord: false, regex: false }))

  function show(): void {
    workbench.show('sidebar', name)
    requestAnimationFrame(() => document.querySelector<HTMLInputElement>(`#${INPUT_ID}`)?.select())
  }

  function showReplace(): void {
    form.setState(({ replacement = '' }) => ({ replacement }))
    show()
  }

  /** It follows the form. */
  function Preview({ params, visible }: MainViewProps): ReactNode {
    const path = params.path as string
    const cwd = useWorkbench((state) => state.cwd)
    const query = useDeferredValue(useStore(form))
    const isReplacing = cwd && query.text && query.replacement !== undefined
    const { value, error } = useFeed('search.preview', visible && isReplacing ? { ...query, cwd, path } : undefined)
    const comparison = useLast(value)
    if (!isReplacing || (value?.kind === 'text' && value.before === value.after))
      return <EmptyState icon={Replace} title={t('nothingToReplace')} />
    return comparison && !error ? <FileDiff path={path} comparison={comparison} /> : <LoadState error={error} />
  }

  const entry = { id: name, order: -40, label: () => t('search') }
  slots.add('activityBar', { ...entry, icon: Search })
  slots.add('sidebar', { ...entry, view: (): ReactNode => <SearchView form={form} /> })
  slots.add('mainView', {
    id: PREVIEW_VIEW,
    icon: Replace,
    label: () => t('replace'),
    view: (props): ReactNode => <Preview key={props.params.path as string} {...props} />,
    document: true,
  })
  actions.register({ id: 'search.show', label: () => t('inFiles'), shortcut: 'Mod+Shift+F', menu: 'edit', run: show })
  actions.register({ id: 'search.replace', label: () => t('replaceInFiles'), menu: 'edit', run: showReplace })
}
