import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import { Button, EmptyState, type KernelClient, Notice, Spinner } from '#sdk/ui'
import { t } from '../messages.ts'
import css from './layout.module.css'
import { PairingScreen } from './pairing-screen.tsx'

/** The whole window, until the workbench is ready. */
export function Starting({ kernel, failure }: { kernel: KernelClient; failure?: string }): ReactNode {
  const { state, detail } = useStore(kernel.connection)
  const problem = detail ?? failure
  if (state === 'refused') return <PairingScreen />
  return (
    <main className={css.screen}>
      {problem ? (
        <EmptyState
          icon={CircleAlert}
          title={t('failedToStart')}
          description={problem}
          action={<Button onClick={() => location.reload()}>{t('reload')}</Button>}
        />
      ) : (
        <Spinner label={t('starting')} />
      )}
    </main>
  )
}

export function ConnectionBanner({ kernel }: { kernel: KernelClient }): ReactNode {
  const { state, detail } = useStore(kernel.connection)
  if (state === 'connected') return null
  if (!detail) return <Notice banner>{t('reconnecting')}</Notice>
  const restart = { label: t('restart'), onClick: () => window.bridle?.connect() }
  return (
    <Notice banner tone="error" title={t('down')} button={restart}>
      {detail}
    </Notice>
  )
}
