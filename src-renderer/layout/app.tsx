import { type ReactNode, useEffect } from 'react'
import { type StoreApi, useStore } from 'zustand'
import { folderName, type Language, SlotViews, useWindow, useWorkbench } from '#sdk/ui'
import type { Shell } from '../services/workbench.ts'
import { ActivityBar } from './activity-bar.tsx'
import { ConnectionBanner } from './connection-views.tsx'
import { Later } from './later.tsx'
import css from './layout.module.css'
import { MainArea } from './main-area.tsx'
import { PairingScreen } from './pairing-screen.tsx'
import { BottomPanel, Sidebar } from './side-areas.tsx'
import { StatusBar } from './status-bar.tsx'
import { Toasts } from './toasts.tsx'

export function App({ shell, language }: { shell: Shell; language: StoreApi<Language> }): ReactNode {
  const { kernel } = useWindow()
  const refused = useStore(kernel.connection, ({ state }) => state === 'refused')
  const key = useStore(language)
  const cwd = useWorkbench((state) => state.cwd)
  const welcoming = useWorkbench((state) => !state.cwd && state.tabs.length === 0)

  useEffect(() => {
    document.title = cwd ? `${folderName(cwd)} — Bridle` : 'Bridle'
  }, [cwd])

  if (refused) return <PairingScreen />
  return (
    <div key={key} className={css.window}>
      <div className={css.areas}>
        <ActivityBar shell={shell} />
        {cwd && <Sidebar shell={shell} />}
        <main className={css.main}>
          <ConnectionBanner kernel={kernel} />
          <Later>
            <SlotViews slot="banner" props={{}} />
          </Later>
          <div className={css.content} data-area={welcoming ? 'welcome' : undefined}>
            {welcoming ? <SlotViews slot="welcome" props={{}} /> : <MainArea key={cwd} shell={shell} />}
          </div>
          {cwd && <BottomPanel shell={shell} />}
        </main>
      </div>
      <StatusBar shell={shell} />
      <Later>
        <SlotViews slot="overlay" props={{}} />
      </Later>
      <Toasts shell={shell} />
    </div>
  )
}
