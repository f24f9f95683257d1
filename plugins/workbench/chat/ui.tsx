import { ClipboardCopy, MessageSquare } from 'lucide-react'
import type { ReactNode } from 'react'
import { createStore } from 'zustand'
import type { Context } from '#sdk'
import { type ActionArguments, createUiState, type MainViewProps, useWorkbench } from '#sdk/ui'
import { attach } from './attachments.ts'
import { ChatView } from './chat-view.tsx'
import { appendText } from './draft.ts'
import { Drafts } from './drafts.ts'
import type { FindRequests } from './find-bar.tsx'
import { markdownOf } from './markdown-copy.ts'
import { focusOwnComposer } from './keys.ts'
import { t } from './messages.ts'
import { withOwnCommands } from './own-commands.ts'
import { PresetPicker } from './preset-picker.tsx'
import { createSender, createSettler } from './sender.ts'
import { CHAT_VIEW, ChatTabs } from './tabs.ts'
import { readRows } from './transcript.ts'

export const name = 'chat'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { kernel, workbench } = ctx
  const label = (): string => t('newSession')
  const drafts = new Drafts(
    createUiState(kernel, workbench.report),
    createSettler(kernel, showOpened),
    workbench.report,
  )
  const send = withOwnCommands(ctx, drafts, createSender(kernel, drafts))
  const finds: FindRequests = createStore(() => ({}))
  const tabs = new ChatTabs(workbench)

  /** A covered tab draws and watches nothing: the log and the draft hold all that it would lose. */
  function Chat(props: MainViewProps): ReactNode {
    const cwd = useWorkbench((state) => state.cwd)
    return (
      cwd && props.visible && <ChatView {...props} cwd={cwd} drafts={drafts} tabs={tabs} send={send} finds={finds} />
    )
  }

  async function open({ choices, text, files = [], ...args }: ActionArguments['chat.open']): Promise<void> {
    if (args.cwd && args.cwd !== workbench.state.getState().cwd) await workbench.openWorkspace(args.cwd)
    const { cwd } = workbench.state.getState()
    if (!cwd) return
    const draft = drafts.of({ cwd, sessionId: args.sessionId })
    if (choices) draft.setState({ choices })
    if (text) appendText(draft, text)
    tabs.open(args)
    if (files.length > 0) await attach(draft, files)
  }

  /** The window closed before the new conversation's tab could follow its first message. What was typed since stays in sight. */
  function showOpened(sessionId: string): void {
    const { cwd, activeTab } = workbench.state.getState()
    if (cwd && activeTab && !drafts.of({ cwd }).getState().text) tabs.adopt(activeTab, sessionId)
  }

  function focus(): void {
    focusOwnComposer()
    void open({ sessionId: workbench.state.getState().sessionId })
  }

  async function insert({ text, files, sessionId: wanted }: ActionArguments['chat.insert']): Promise<void> {
    const front = workbench.state.getState()
    const sessionId = wanted ?? front.sessionId
    const cwd = tabs.folderOf(sessionId) ?? front.cwd
    if (cwd) await open({ cwd, sessionId, text, files })
  }

  function find(): void {
    focus()
    finds.setState({ sessionId: workbench.state.getState().sessionId })
  }

  async function copy(sessionId: string | undefined): Promise<void> {
    if (!sessionId) return
    const rows = await readRows(kernel, sessionId)
    await navigator.clipboard.writeText(markdownOf(tabs.titleOf(sessionId), rows, ctx.slots.entries('toolView')))
    workbench.notify(t('copied'))
  }

  ctx.slots.add('mainView', { id: CHAT_VIEW, icon: MessageSquare, label, view: Chat })
  ctx.slots.add('composerAction', { id: 'preset', order: 100, view: PresetPicker })
  ctx.actions.register({ id: 'chat.open', label, shortcut: 'Mod+Shift+O', menu: 'file', run: open })
  ctx.actions.register({ id: 'chat.focus', label: () => t('focus'), shortcut: 'Mod+L', menu: 'go', run: focus })
  ctx.actions.register({ id: 'chat.insert', run: insert })
  ctx.actions.register({ id: 'chat.find', label: () => t('find'), shortcut: 'Mod+F', menu: 'edit', run: find })
  ctx.actions.register({
    id: 'chat.copy',
    label: () => t('copyConversation'),
    run: () => copy(workbench.state.getState().sessionId),
  })
  ctx.slots.add('sessionAction', {
    id: 'copy',
    icon: ClipboardCopy,
    label: () => t('copyMarkdown'),
    run: (sessionId) => void copy(sessionId).catch(workbench.report),
  })
  ctx.effect(() => tabs.follow())
  ctx.effect(() =>
    kernel.watch('sessions.list', {}, (sessions) => {
      for (const { cwd, id } of tabs.update(sessions)) void drafts.saved({ cwd, sessionId: id }).forget()
    }),
  )
}
