import type { ReactNode } from 'react'
import { type MainViewProps, SlotViews, useSlot, useWindow } from '#sdk/ui'
import { t } from './messages.ts'
import css from './settings.module.css'

export function SettingsView({ params }: MainViewProps): ReactNode {
  const { actions } = useWindow()
  const pages = useSlot('settingsPage')
  const page = pages.find(({ id }) => id === params.page) ?? pages[0]
  return (
    <div className={css.settings}>
      <nav className={css.pages} aria-label={t('pages')}>
        {pages.map(({ id, icon: Icon, label }) => (
          <button
            key={id}
            type="button"
            className={css.link}
            aria-current={id === page?.id && 'page'}
            onClick={() => actions.run('settings.open', { page: id })}
          >
            <Icon />
            {label()}
          </button>
        ))}
      </nav>
      <div key={page?.id} className={css.scroller}>
        <div className={css.page}>
          <h1 className={css.title}>{page?.label()}</h1>
          <SlotViews slot="settingsPage" props={{}} filter={(entry) => entry === page} />
          <SlotViews slot="settingsSection" props={{}} filter={(entry) => entry.page === page?.id} />
        </div>
      </div>
    </div>
  )
}
