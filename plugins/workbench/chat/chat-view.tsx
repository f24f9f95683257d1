import { type ReactNode, useEffect, useRef } from 'react'
import { useStore } from 'zustand'
import type { SessionChoices, Submission } from '#sdk'
import {
  classes,
  ErrorBoundary,
  type MainViewProps,
  mentionOf,
  SlotViews,
  typesOnScreen,
  useAnswerDock,
  useFeed,
  useLast,
  useRequest,
  useSlot,
  useWorkbench,
} from '#sdk/ui'
import { attach } from './attachments.ts'
import css from './chat.module.css'
import { Composer } from './composer.tsx'
import { Conversation } from './conversation.tsx'
import { appendText, type Draft } from './draft.ts'
import type { Drafts } from './drafts.ts'
import { DropZone } from './drop-zone.tsx'
import { FilesMenu } from './files-menu.tsx'
import type { FindRequests } from './find-bar.tsx'
import { Invitation } from './invitation.tsx'
import { useEscape } from './keys.ts'
import { Queue } from './queue.tsx'
import type { ConversationHandle } from './row-list.tsx'
import type { Send } from './sender.ts'
import type { ChatTabs } from './tabs.ts'

interface ChatViewProps extends MainViewProps {
  cwd: string
  drafts: Drafts
  tabs: ChatTabs
  send: Send
  finds: FindRequests
}

interface KnownOptions {
  /** Absent until first known. While another session's are on their way the last ones stay, so that no picker blinks. */
  options?: SessionChoices
  /** What a new session would get, if this is one and the settings can be read. */
  defaults?: SessionChoices
}

function useOptions(cwd: string, sessionId: string | undefined, draft: Draft): KnownOptions {
  const choices = useStore(draft, (state) => state.choices)
  const { value, error } = useFeed('sessions.options', sessionId ? { sessionId } : { cwd, preset: choices.preset })
  const known = useLast(value)
  return { options: known || error ? { ...known, ...choices } : undefined, defaults: sessionId ? undefined : value }
}

export function ChatView({ cwd, tabId, params, visible, drafts, tabs, send, finds }: ChatViewProps): ReactNode {
  const sessionId = params.sessionId as string | undefined
  const request = useRequest()
  const draft = drafts.of({ cwd, sessionId })
  const { options, defaults } = useOptions(cwd, sessionId, draft)
  const gate = useSlot('chatGate').find(({ needed }) => defaults && needed({ ...defaults, ...options }))
  const sessions = useFeed('sessions.list', {})
  const session = sessions.value?.find(({ id }) => id === sessionId)
  const running = session?.status === 'running'
  const inCommand = useFeed('commands.running', sessionId ? { sessionId } : undefined).value
  const stoppable = running || inCommand === true
  const ownView = session?.owner?.view
  const active = useWorkbench(({ activeTab }) => activeTab === tabId)
  useEffect(() => (visible && sessionId ? tabs.noteInSight(sessionId) : undefined), [tabs, visible, sessionId])
  const input = useRef<HTMLTextAreaElement>(null)
  const conversation = useRef<ConversationHandle>(null)
  const known = options !== undefined && Boolean(sessions.value ?? sessions.error)
  const ready = known && !gate

  // `params` is new whenever the tab is opened, even for the session that it already shows.
  useEffect(() => {
    // A click on one of this chat's own controls activates its tab too, and must keep the focus that it gave.
    const focusIsHere = input.current?.closest(`.${css.chat}`)?.contains(document.activeElement)
    if (ready && active && params && !focusIsHere && !typesOnScreen()) input.current?.focus()
  }, [ready, active, params])

  // For the benchmark, and the profiler of the developer tools.
  useEffect(
    () => void (ready && requestAnimationFrame(() => setTimeout(() => performance.mark('composer-ready')))),
    [ready],
  )

  function choose(choices: SessionChoices): void {
    if (sessionId) request('sessions.choose', { sessionId, choices })
    else draft.setState((now) => ({ choices: { ...now.choices, ...choices } }))
    input.current?.focus()
  }

  function onSend(delivery: Submission['delivery']): void {
    void send({ cwd, sessionId }, delivery, (created) => tabs.adopt(tabId, created))
    conversation.current?.returnToEnd()
  }

  function mention(path: string): void {
    appendText(draft, mentionOf(path))
    input.current?.focus()
  }

  function onStop(): void {
    if (sessionId) request('agent.cancel', { sessionId })
  }

  useEscape(input, active && stoppable, onStop)
  const dock = useAnswerDock(input)
  const composer = { cwd, sessionId, options: options ?? {}, choose }
  const invitation = <Invitation cwd={cwd} owner={session?.owner?.name} draft={draft} input={input} />

  if (!known) return null
  if (sessionId && ownView) {
    return (
      <SlotViews key={sessionId} slot="sessionView" props={{ sessionId, active }} filter={({ id }) => id === ownView} />
    )
  }
  if (gate) {
    return (
      <ErrorBoundary name={gate.id}>
        <gate.view />
      </ErrorBoundary>
    )
  }
  return (
    <DropZone onFiles={(files) => void attach(draft, files)} onPath={mention}>
      {sessionId ? (
        <Conversation
          key={`${sessionId}:${params.jump as number}`}
          seq={params.seq as number | undefined}
          ref={conversation}
          sessionId={sessionId}
          running={running}
          finds={finds}
          onFindClosed={() => input.current?.focus()}
          empty={invitation}
        />
      ) : (
        invitation
      )}
      {sessionId && (
        <div key={`dock:${sessionId}`} ref={dock.hold} className={classes(css.column, css.dock)}>
          <SlotViews slot="chatDock" props={{ sessionId }} />
          <Queue sessionId={sessionId} running={running} />
        </div>
      )}
      <div className={css.column}>
        <Composer
          owner={{ cwd, sessionId }}
          draft={draft}
          input={input}
          dock={dock}
          running={running}
          stoppable={stoppable}
          model={options.model}
          onSend={onSend}
          onStop={onStop}
          chips={<SlotViews slot="composerChip" props={composer} />}
        >
          <FilesMenu composer={composer} draft={draft} input={input} />
          <SlotViews slot="composerAction" props={composer} />
        </Composer>
      </div>
    </DropZone>
  )
}
