import { type ReactNode, useState } from 'react'
import { Button, Code, Notice, Output, translate, useFeed, useRequest, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'
import css from './worktrees.module.css'

const TONES = { copying: 'info', running: 'info', done: 'success', failed: 'error', stopped: 'warning' } as const

export function SetupBanner(): ReactNode {
  const cwd = useWorkbench((state) => state.cwd)
  const request = useRequest()
  const { value: setup } = useFeed('worktrees.setup', cwd ? { cwd } : undefined)
  const [wanted, setWanted] = useState<boolean>()
  if (!cwd || !setup) return null

  const { phase, command, copying = '', skipped, output, error } = setup
  const steer = (wish: 'stop' | 'retry' | 'dismiss') => (): void => request('worktrees.steerSetup', { cwd, wish })
  const busy = phase === 'copying' || phase === 'running'
  const shown = wanted ?? phase !== 'done'
  const toggle = output && (
    <Button size="sm" variant="ghost" onClick={() => setWanted(!shown)}>
      {t(shown ? 'hideOutput' : 'showOutput')}
    </Button>
  )
  const button = busy
    ? { label: t('stop'), onClick: steer('stop') }
    : phase !== 'done' && { label: t('retry'), onClick: steer('retry') }
  return (
    <Notice banner tone={TONES[phase]} action={toggle} button={button} onDismiss={busy ? undefined : steer('dismiss')}>
      <div>
        {t(`setup.${phase}`, { path: copying })} {translate(error)}{' '}
        {command && phase !== 'copying' && <Code>{command}</Code>}
      </div>
      {skipped.length > 0 && <div>{t('skipped', { files: skipped.join(', ') })}</div>}
      {shown && output && (
        <div className={css.output}>
          <Output text={output} maxHeight={140} />
        </div>
      )}
    </Notice>
  )
}
