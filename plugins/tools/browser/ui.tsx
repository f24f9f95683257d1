import { Globe } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import { type AttachmentRef, type Context, isLoopback, type SessionEvent } from '#sdk'
import { AttachmentImage, Button, CallOutput, type CallView, type FilePreviewProps, type MainViewProps } from '#sdk/ui'
import { withoutQuery } from './addresses.ts'
import { ACTIONS, type BrowserArgs } from './arguments.ts'
import { t } from './messages.ts'
import { wishes } from './wishes.ts'

export const name = 'browser'
export const inject = ['slots', 'actions', 'workbench', 'kernel']

const PageTab = lazy(() => import('./page-tab.tsx'))

export function apply({ slots, actions, workbench }: Context): void {
  function show(sessionId: string, url?: string, goes?: true): void {
    const params = { sessionId, ...(url && { url: withoutQuery(url) }) }
    if (url) wishes.setState({ [sessionId]: { url, goes } })
    const id = `${name}:${sessionId}`
    const title = workbench.state.getState().tabs.find((tab) => tab.id === id)?.title
    workbench.open({ id, view: name, params, title })
  }

  function Opened({ sessionId, event }: { sessionId: string; event: SessionEvent }): ReactNode {
    const { url } = (event as SessionEvent<'browser/opened'>).data
    return (
      <div>
        <Button size="sm" icon={Globe} onClick={() => show(sessionId, url)}>
          {t('watch')}
        </Button>
      </div>
    )
  }

  slots.add('mainView', { id: name, icon: Globe, label: () => t('browser'), document: true, view: SessionPage })
  slots.add('filePreview', { id: 'html', matches: /\.html?$/i, hasSource: true, view: Preview })
  slots.add('chatRow', { id: name, type: 'browser/opened', view: Opened })
  slots.add('toolView', {
    id: name,
    icon: Globe,
    verb: () => t('browser'),
    object: describeCall,
    tally: (calls) => t('tally', { count: calls.length }),
    view: Outcome,
    expanded: (call) => pictureIn(call) !== undefined,
  })
  slots.add('link', {
    id: name,
    open(url, sessionId) {
      if (!sessionId || !isLoopback(url)) return false
      show(sessionId, url.href, true)
      return true
    },
  })
  actions.register({
    id: 'browser.show',
    label: () => t('show'),
    menu: 'view',
    run() {
      const { sessionId } = workbench.state.getState()
      if (sessionId) show(sessionId)
      else workbench.notify(t('noSession'))
    },
  })
}

function describeCall({ args }: CallView): string {
  const { action, url, ref, text } = args as Partial<BrowserArgs>
  const verb = ACTIONS.find((each) => each === action)
  return [verb ? t(`action.${verb}`) : action, url, ref, text].filter((each) => typeof each === 'string').join(' ')
}

function pictureIn({ result }: CallView): AttachmentRef | undefined {
  return result?.content.find((block) => block.type === 'image')?.attachment
}

function Outcome({ call }: { call: CallView }): ReactNode {
  const picture = pictureIn(call)
  return picture ? <AttachmentImage attachment={picture} /> : <CallOutput call={call} follow={false} />
}

function SessionPage({ tabId, params, visible }: MainViewProps): ReactNode {
  const { sessionId, url } = params as { sessionId: string; url?: string }
  return <PageTab page={{ sessionId }} tabId={tabId} savedUrl={url} visible={visible} />
}

function Preview({ cwd, path, text }: FilePreviewProps): ReactNode {
  return <PageTab page={{ cwd, path }} text={text} visible />
}
