import { Luggage } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { Context, SetupItem } from '#sdk'
import { createUiState, Notice, type UiState, useFeed, useWindow, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'
import { SetupPage } from './page.tsx'

export const name = 'setup'
export const inject = ['slots', 'kernel', 'workbench']

export function apply({ slots, kernel, workbench }: Context): void {
  const memory = createUiState(kernel, workbench.report)
  slots.add('settingsPage', { id: name, order: 44, icon: Luggage, label: () => t('title'), view: SetupPage })
  slots.add('banner', { id: name, view: () => <Banners memory={memory} /> })
}

function Banners({ memory }: { memory: UiState }): ReactNode {
  const cwd = useWorkbench((state) => state.cwd)
  const open = useFeed('setup.open', cwd ? { cwd } : undefined).value ?? []
  const [own, personal] = [true, false].map((wanted) => open.filter(({ origin }) => (origin === 'project') === wanted))
  return (
    <>
      <Banner key={cwd} memory={memory} id={`setup:${cwd}`} items={own!} text={t('waiting')} />
      <Banner memory={memory} id="setup:personal" items={personal!} text={t('offer')} />
    </>
  )
}

interface BannerProps {
  memory: UiState
  id: string
  items: SetupItem[]
  text: string
}

/** Once it has been answered, it comes back only for something new. */
function Banner({ memory, id, items, text }: BannerProps): ReactNode {
  const { actions } = useWindow()
  const [seen, setSeen] = useState<string[]>()
  useEffect(() => memory.follow<string[]>(id, (stored = []) => setSeen(stored)), [memory, id])
  const marks = [...new Set(items.map(({ file, trust }) => trust?.text ?? file))]
  if (!seen || marks.every((mark) => seen.includes(mark))) return null

  function answer(): void {
    setSeen(marks)
    memory.set(id, marks)
  }
  function review(): void {
    answer()
    actions.run('settings.open', { page: name })
  }
  return (
    <Notice banner button={{ label: t('review'), onClick: review }} onDismiss={answer}>
      {text}
    </Notice>
  )
}
