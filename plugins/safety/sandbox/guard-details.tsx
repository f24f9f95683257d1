import { type ReactNode, useState } from 'react'
import { Button, Notice, Stack, useAsyncAction, useWindow, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'
import css from './status.module.css'

const LISTS = [
  ['held', ['held.writes', 'held.readers', 'held.variables']],
  ['open', ['open.reads', 'open.deletes', 'open.protected', 'open.places', 'open.home']],
] as const

/** What the write guard holds and what it does not, and the way to take its mark off the workspace. */
export function GuardDetails(): ReactNode {
  const { kernel } = useWindow()
  const cwd = useWorkbench((state) => state.cwd)
  const [unmarked, setUnmarked] = useState(false)
  const unmark = useAsyncAction(async () => {
    await kernel.call('sandbox.unmark', { cwd: cwd! })
    setUnmarked(true)
  })
  return (
    <Stack gap={4}>
      {LISTS.map(([title, items]) => (
        <section key={title} className={css.list}>
          <h3>{t(title)}</h3>
          <ul>
            {items.map((item) => (
              <li key={item}>{t(item)}</li>
            ))}
          </ul>
        </section>
      ))}
      <div className={css.marks}>
        <output>{t(unmarked ? 'unmarked' : 'marks')}</output>
        <Button disabled={unmark.pending || unmarked} onClick={() => void unmark.run()}>
          {t('unmark')}
        </Button>
      </div>
      {unmark.error && <Notice tone="error">{unmark.error}</Notice>}
    </Stack>
  )
}
