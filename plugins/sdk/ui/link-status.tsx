import { Check, type LucideIcon, Server, ServerOff, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { LinkScheme } from '../node/remote/index.ts'
import { defineMessages, translate } from '../shared/labels.ts'
import { splitAddress } from '../workspace.ts'
import { Dialog } from './dialog.tsx'
import { Notice } from './feedback.tsx'
import { useAsyncAction, useFeed, useWindow, useWorkbench } from './hooks.ts'
import { Stack, StatusItem } from './layout.tsx'
import css from './link-status.module.css'

const t = defineMessages({
  reconnect: 'Reconnect',
  idle: 'Not connected',
  connecting: 'Connecting…',
  connected: 'Connected',
  down: 'Link down',
  dropped: 'What was running there has an unknown outcome, and is not run again. The next call reconnects.',
  title: 'Working on {{host}}',
  off: 'Does not apply there',
  on: 'Applies there',
})

interface LinkProps {
  scheme: LinkScheme
  lead: string
  /** The protections that do not apply there, and those that do. */
  off: string[]
  on: string[]
}

/** The status bar's item for the link to another machine, while a folder of that scheme is open. */
export function LinkStatusItem(props: LinkProps): ReactNode {
  const { origin } = splitAddress(useWorkbench((state) => state.cwd) ?? '')
  return origin.startsWith(`${props.scheme}://`) && <LinkIndicator key={origin} origin={origin} {...props} />
}

function LinkIndicator({ origin, scheme, lead, off, on }: LinkProps & { origin: string }): ReactNode {
  const { kernel, workbench } = useWindow()
  const [open, setOpen] = useState(false)
  const { state = 'idle', problem } = useFeed(`${scheme}.status`, { origin }).value ?? {}
  const reconnect = useAsyncAction(() => kernel.call(`${scheme}.connect`, { origin }))
  useEffect(() => {
    if (state === 'connected') workbench.withdraw((message) => message.includes(`${origin} `))
  }, [workbench, origin, state])
  const host = origin.replace(/^\w+:\/\//, '')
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
        <Dialog title={t('title', { host })} description={lead} onClose={() => setOpen(false)}>
          <Stack gap={4}>
            {state !== 'connected' && (
              <Notice tone="warning" title={t(state)} button={again}>
                {state === 'down' && (translate(problem) ?? t('dropped'))}
              </Notice>
            )}
            <Protections title={t('off')} icon={X} lines={off} />
            <Protections title={t('on')} icon={Check} lines={on} />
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
