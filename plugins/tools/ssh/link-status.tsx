import { Check, type LucideIcon, Server, ServerOff, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { splitAddress } from '#sdk'
import { Dialog, Notice, Stack, StatusItem, translate, useAsyncAction, useFeed, useWindow, useWorkbench } from '#sdk/ui'
import css from './link-status.module.css'
import { t } from './messages.ts'

const SCHEME = 'ssh://'
const OFF = ['off.sandbox', 'off.policy', 'off.settings', 'off.plugins'] as const
const ON = ['on.approvals', 'on.policy', 'on.originals', 'on.undo', 'on.secrets'] as const

export function LinkStatusItem(): ReactNode {
  const { origin } = splitAddress(useWorkbench((state) => state.cwd) ?? '')
  return origin.startsWith(SCHEME) && <Indicator key={origin} origin={origin} />
}

function Indicator({ origin }: { origin: string }): ReactNode {
  const { kernel, workbench } = useWindow()
  const [open, setOpen] = useState(false)
  const { state = 'idle', problem } = useFeed('ssh.status', { origin }).value ?? {}
  const reconnect = useAsyncAction(() => kernel.call('ssh.connect', { origin }))
  useEffect(() => {
    if (state === 'connected') workbench.withdraw((message) => message.includes(`${origin} `))
  }, [workbench, origin, state])
  const host = origin.slice(SCHEME.length)
  const tone = state === 'down' ? css.down : undefined
  const Icon = state === 'down' ? ServerOff : Server
  const again = { label: t('reconnect'), pending: state === 'connecting', onClick: () => void reconnect.run() }
  return (
    <>
      <StatusItem onClick={() => setOpen(true)}>
        <Icon className={tone} />
        <span className={tone}>{`${host} · ${t(state)}`}</span>
      </StatusItem>
      {open && (
        <Dialog title={t('title', { host })} description={t('lead')} onClose={() => setOpen(false)}>
          <Stack gap={4}>
            {state !== 'connected' && (
              <Notice tone="warning" title={t(state)} button={again}>
                {state === 'down' && (translate(problem) ?? t('dropped'))}
              </Notice>
            )}
            <Protections title={t('off')} icon={X} lines={OFF.map((key) => t(key))} />
            <Protections title={t('on')} icon={Check} lines={ON.map((key) => t(key))} />
          </Stack>
        </Dialog>
      )}
    </>
  )
}

function Protections({ title, icon: Icon, lines }: { title: string; icon: LucideIcon; lines: string[] }): ReactNode {
  return (
    <section className={css.protections} aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {lines.map((line) => (
          <li key={line}>
            <Icon />
            {line}
          </li>
        ))}
      </ul>
    </section>
  )
}
