import { ExternalLink, RotateCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Form, IconButton, type MainViewProps, Notice, TextInput, useWindow } from '#sdk/ui'
import css from './jobs.module.css'
import { t } from './messages.ts'

/** The frame keeps its own origin, as a real page needs to. That is safe only as long as the origin is not ours. */
function isPreviewable(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined
  return url?.protocol === 'http:' && ['localhost', '127.0.0.1'].includes(url.hostname) && url.port !== location.port
}

export function Preview({ tabId, params }: MainViewProps): ReactNode {
  const { workbench } = useWindow()
  const url = params.url as string
  const [typed, setTyped] = useState(url)
  const [loads, setLoads] = useState(0)

  function load(): void {
    workbench.update(tabId, { params: { url: typed.trim() } })
    setLoads(loads + 1)
  }

  return (
    <>
      <Form className={css.address} onSubmit={load}>
        <IconButton type="submit" icon={RotateCw} label={t('reload')} />
        <TextInput mono aria-label={t('address')} value={typed} onChange={({ target }) => setTyped(target.value)} />
        <IconButton
          icon={ExternalLink}
          label={t('outside')}
          disabled={!isPreviewable(url)}
          onClick={() => window.open(url, '_blank', 'noreferrer')}
        />
      </Form>
      {isPreviewable(url) ? (
        <iframe
          key={loads}
          className={css.frame}
          title={t('preview')}
          src={url}
          sandbox="allow-scripts allow-same-origin allow-forms"
        />
      ) : (
        <Notice tone="warning">{t('notLocal')}</Notice>
      )}
    </>
  )
}
