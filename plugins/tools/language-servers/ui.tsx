import { ScanSearch } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Button, Disclosure, Muted, revealHidden, Stack, translate, useWindow } from '#sdk/ui'
import css from './language-servers.module.css'
import { languageOf } from './languages.ts'
import { Marks } from './marks.tsx'
import { t } from './messages.ts'

export const name = 'language-servers'
export const inject = ['slots']

export function apply({ slots }: Context): void {
  slots.add('editorAddon', {
    id: name,
    order: 10,
    view: (props): ReactNode => languageOf(props.place.path) && <Marks {...props} />,
  })
  slots.add('chatRow', { id: 'language-errors', type: 'language-server/errors', view: Row })
  slots.add('chatRow', { id: 'language-skipped', type: 'language-server/skipped', view: Row })
  slots.add('chatRow', { id: 'language-failed', type: 'language-server/failed', view: Row })
  slots.add('toolView', {
    id: 'find_symbol',
    icon: ScanSearch,
    verb: () => t('verb'),
    object: ({ args }) => (typeof args.symbol === 'string' ? revealHidden(args.symbol) : ''),
  })
}

function Row({ event: { type, data } }: { event: SessionEvent }): ReactNode {
  const { actions } = useWindow()
  if (type === 'language-server/failed')
    return <Muted>{t('failed', { ...data, reason: translate(data.reason) })}</Muted>
  if (type === 'language-server/skipped') return <Muted>{t('skipped', data)}</Muted>
  if (type !== 'language-server/errors') return null
  return (
    <Disclosure summary={t('found', { server: data.server, count: data.count })}>
      <Stack gap={1}>
        {data.errors.map(({ message, ...place }, index) => (
          <div key={index} className={css.error}>
            <Button size="sm" onClick={() => actions.run('file.open', place)}>
              {place.path}:{place.line}
            </Button>{' '}
            {message}
          </div>
        ))}
      </Stack>
    </Disclosure>
  )
}
