import { type ReactNode, useState } from 'react'
import { holdsEveryWord } from '#sdk/shared'
import {
  EmptyState,
  type MainViewProps,
  PageView,
  SettingsQuery,
  SlotViews,
  TextBox,
  useSlot,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import css from './settings.module.css'

export const SEARCH_ID = 'settings-search'

export function SettingsView({ tabId, params }: MainViewProps): ReactNode {
  const { workbench } = useWindow()
  const pages = useSlot('settingsPage')
  const page = pages.find(({ id }) => id === params.page) ?? pages[0]
  const [query, setQuery] = useState('')
  const searching = query.trim() !== ''
  return (
    <div className={css.frame}>
      <div className={css.settings}>
        <nav className={css.pages} aria-label={t('pages')}>
          <TextBox
            id={SEARCH_ID}
            type="search"
            className={css.search}
            label={t('search')}
            value={query}
            onChange={setQuery}
          />
          {pages.map(({ id, icon: Icon, label }) => (
            <button
              key={id}
              type="button"
              className={css.link}
              aria-current={!searching && id === page?.id && 'page'}
              onClick={() => {
                setQuery('')
                workbench.update(tabId, { params: { page: id } })
              }}
            >
              <Icon />
              {label()}
            </button>
          ))}
        </nav>
        <div key={page?.id} className={css.content}>
          {searching ? (
            <PageView title={t('search')}>
              <div className={css.results}>
                {pages.map(({ id, label, keywords }) => {
                  const rest = query.split(/\s+/).filter((word) => !holdsEveryWord(word, label(), keywords?.()))
                  return (
                    <div key={id} className={rest.length > 0 ? css.filtered : css.whole}>
                      <SettingsQuery value={rest.join(' ')}>
                        <Page id={id} />
                      </SettingsQuery>
                    </div>
                  )
                })}
                <div className={css.nothing}>
                  <EmptyState title={t('nothingFound')} description={t('nothingFoundHint')} />
                </div>
              </div>
            </PageView>
          ) : (
            <PageView title={page?.label() ?? ''}>
              <Page id={page?.id} />
            </PageView>
          )}
        </div>
      </div>
    </div>
  )
}

function Page({ id }: { id?: string }): ReactNode {
  return (
    <>
      <SlotViews slot="settingsPage" props={{}} filter={(entry) => entry.id === id} />
      <SlotViews slot="settingsSection" props={{}} filter={(entry) => entry.page === id} />
    </>
  )
}
