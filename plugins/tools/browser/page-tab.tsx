import { ArrowLeft, Globe, Hand, MousePointerClick, RotateCw, SquareTerminal } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { useStore } from 'zustand'
import { isLoopback, messageOf, type Viewport } from '#sdk'
import { clip } from '#sdk/shared'
import {
  Button,
  EmptyState,
  Form,
  IconButton,
  LoadState,
  Notice,
  Spinner,
  TextInput,
  useFeed,
  useRequest,
  useTabTitle,
  useWindow,
} from '#sdk/ui'
import { shown, withoutQuery } from './addresses.ts'
import css from './browser.module.css'
import { t } from './messages.ts'
import { Console, PageDialog } from './page-parts.tsx'
import type { PageKey, PageView } from './rpc.ts'
import { Screen } from './screen.tsx'
import { wishes } from './wishes.ts'

const TYPING_MS = 300

interface Props {
  page: PageKey
  visible: boolean
  tabId?: string
  /** The address that is stored with the tab. */
  savedUrl?: string
  /** A preview's text. */
  text?: string
}

/** A session's page, or a preview, which is always the user's. */
export default function PageTab(props: Props): ReactNode {
  const feed = useFeed('browser.view', { page: props.page })
  return feed.value ? <Shown {...props} view={feed.value} /> : <LoadState {...feed} />
}

function Shown({ page, visible, tabId = '', savedUrl, text, view }: Props & { view: PageView }): ReactNode {
  const { kernel, workbench } = useWindow()
  const request = useRequest()
  const [refusal, setRefusal] = useState<{ address: string; reason: string }>()
  const [size, setSize] = useState<Viewport>()
  const [isPointing, setPointing] = useState(false)
  const [showsConsole, setShowsConsole] = useState(false)
  const [dismissed, setDismissed] = useState(view.notes.at(-1)?.id)
  const [typed, setTyped] = useState<string>()
  const { state, blocked, notes, isUsers } = view
  const isPreview = 'path' in page
  const url = view.lastUrl ?? ('path' in page ? page.path : savedUrl)
  const wish = useStore(wishes, (all) => ('sessionId' in page ? all[page.sessionId] : undefined))
  const errors = notes.filter(({ level }) => level === 'error' || level === 'request').length
  useTabTitle(tabId, tabId && url && clip(state?.title || shown(url), 40))

  const notice = notes.findLast(({ level, id }) => level === 'notice' && id > (dismissed ?? 0))
  const isLocal = !isPreview && blocked.every((host) => isLoopback(new URL(`http://${host}`)))
  // The tab comes back with this address after a restart.
  const remember = useEffectEvent((last: string) => {
    if ('sessionId' in page && withoutQuery(last) !== savedUrl)
      workbench.update(tabId, { params: { ...page, url: withoutQuery(last) } })
  })

  const preview = (): void => {
    // Its failure is in the view.
    if ('path' in page) kernel.call('browser.preview', { page, text: text! }).catch(() => undefined)
  }
  const grant = useEffectEvent(() => {
    if (!wish || !('sessionId' in page)) return
    wishes.setState({ [page.sessionId]: undefined })
    const isNeeded = wish.goes ? wish.url !== state?.url : !state && !view.isStarting
    if (isNeeded) request('browser.open', { page, url: wish.url })
  })
  const fit = useEffectEvent(() => size && (isPreview || isUsers) && request('browser.take', { page, viewport: size }))
  const showText = useEffectEvent(preview)
  const hasPage = useEffectEvent(() => Boolean(state))
  useEffect(() => grant(), [wish])
  useEffect(() => void (state?.url.startsWith('http') && remember(state.url)), [state?.url])
  useEffect(() => void fit(), [size])
  useEffect(() => {
    const timer = setTimeout(showText, hasPage() ? TYPING_MS : 0)
    return () => clearTimeout(timer)
  }, [text])

  function go(): void {
    setRefusal(undefined)
    if (typed)
      kernel
        .call('browser.open', { page, url: typed, typed: true })
        .catch((error: unknown) => setRefusal({ address: typed, reason: messageOf(error) }))
    setTyped(undefined)
  }

  const take = (): void => request('browser.take', { page, viewport: size })
  const again = url && (
    <Button onClick={() => (isPreview ? preview() : request('browser.open', { page, url }))}>
      {t('again', { address: clip(shown(url), 60) })}
    </Button>
  )
  const isAwaited = view.isStarting || (isPreview && !view.lastUrl && !view.problem)
  return (
    // oxlint-disable-next-line jsx-a11y/no-static-element-interactions -- It hears the keys of the controls in it.
    <div className={css.tab} onKeyDown={({ key }) => key === 'Escape' && setPointing(false)}>
      <Form className={css.bar} onSubmit={go}>
        <IconButton
          size="sm"
          icon={ArrowLeft}
          label={t('back')}
          disabled={!state}
          onClick={() => request('browser.go', { page, to: 'back' })}
        />
        <IconButton
          size="sm"
          icon={RotateCw}
          label={t('reload')}
          disabled={!state}
          pending={state?.isLoading}
          onClick={() => request('browser.go', { page, to: 'reload' })}
        />
        <TextInput
          className={css.address}
          aria-label={t('address')}
          value={typed ?? shown(url ?? '')}
          onChange={({ target }) => setTyped(target.value)}
          onFocus={({ target }) => target.select()}
          onBlur={() => setTyped(undefined)}
        />
        <IconButton
          size="sm"
          icon={MousePointerClick}
          label={t('point')}
          disabled={!state}
          aria-pressed={isPointing}
          onClick={() => setPointing(!isPointing)}
        />
        <Button
          size="sm"
          variant="ghost"
          icon={SquareTerminal}
          aria-label={errors > 0 ? t('consoleWith', { count: errors }) : t('console')}
          title={t('console')}
          aria-pressed={showsConsole}
          onClick={() => setShowsConsole(!showsConsole)}
        >
          {errors > 0 && <span className={css.errors}>{errors}</span>}
        </Button>
        {!isPreview && (
          <Button
            size="sm"
            icon={Hand}
            variant={isUsers ? 'primary' : 'secondary'}
            disabled={!state}
            onClick={isUsers ? () => request('browser.take', { page }) : take}
          >
            {t(isUsers ? 'handBack' : 'takeOver')}
          </Button>
        )}
      </Form>
      {refusal && (
        <Notice banner tone="error" title={refusal.address} onDismiss={() => setRefusal(undefined)}>
          {refusal.reason}
        </Notice>
      )}
      {blocked.length > 0 && (
        <Notice
          banner
          tone="warning"
          button={{ label: t('allow'), onClick: () => request('browser.allow', { page, hosts: blocked }) }}
        >
          {t(isLocal ? 'noJob' : 'blocked', { hosts: blocked.join(', ') })}
        </Notice>
      )}
      {notice && (
        <Notice banner onDismiss={() => setDismissed(notice.id)}>
          {notice.text}
        </Notice>
      )}
      <Screen
        page={page}
        state={visible ? state : undefined}
        mode={isPointing ? 'pointing' : isPreview || isUsers ? 'using' : 'watching'}
        onResize={setSize}
        onTake={take}
        onPointed={() => setPointing(false)}
      >
        {state?.dialog && <PageDialog page={page} dialog={state.dialog} />}
        {!state && isAwaited && <Spinner />}
        {!state && !isAwaited && (
          <EmptyState icon={Globe} title={t('none')} description={view.problem ?? t('noneHint')} action={again} />
        )}
        {state && (isPointing || (isUsers && !isPreview)) && (
          <output key={String(isPointing)} className={css.hint}>
            {t(isPointing ? 'pointHint' : 'yours')}
          </output>
        )}
      </Screen>
      {showsConsole && <Console notes={notes} />}
    </div>
  )
}
