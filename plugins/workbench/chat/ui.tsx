import { MessageSquare } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { type ActionArguments, createUiState, type MainViewProps, useWorkbench } from '#sdk/ui'
import { attach } from './attachments.ts'
import { ChatView } from './chat-view.tsx'
import { appendText, Drafts } from './drafts.ts'
import { t } from './messages.ts'
import { PresetPicker } from './preset-picker.tsx'
import { createSender } from './sender.ts'
import { CHAT_VIEW, ChatTabs } from './tabs.ts'

export const name = 'chat'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { kernel, workbench } = ctx
  const label = (): string => t('newSession')
  const drafts = new Drafts(createUiState(kernel, workbench.report), workbench.report)
  const send = createSender(kernel, drafts)
  const tabs = new ChatTabs(workbench)

  /** A covered tab draws and watches nothing: the log and the draft hold all that it would lose. */
  function Chat(props: MainViewProps): ReactNode {
    const cwd = useWorkbench((state) => state.cwd)
    return cwd && props.visible && <ChatView {...props} cwd={cwd} drafts={drafts} tabs={tabs} send={send} />
  }

  async function open(args: Parameters<ChatTabs['open']>[0]): Promise<void> {
    if (args.cwd && args.cwd !== workbench.state.getState().cwd) await workbench.openWorkspace(args.cwd)
    if (workbench.state.getState().cwd) tabs.open(args)
  }

  function focus(): void {
    void open({ sessionId: workbench.state.getState().sessionId })
  }

  async function insert({ text, files = [], sessionId: wanted }: ActionArguments['chat.insert']): Promise<void> {
    const front = workbench.state.getState()
    const sessionId = wanted ?? front.sessionId
    const cwd = tabs.folderOf(sessionId) ?? front.cwd
    if (!cwd) return
    const draft = drafts.of({ cwd, sessionId })
    if (text) appendText(draft, text)
    await Promise.all([open({ cwd, sessionId }), files.length > 0 && attach(draft, files)])
  }

  ctx.slots.add('mainView', { id: CHAT_VIEW, icon: MessageSquare, label, view: Chat })
  ctx.slots.add('composerAction', { id: 'preset', order: 100, view: PresetPicker })
  ctx.actions.register({ id: 'chat.open', label, shortcut: 'Mod+Shift+O', menu: 'file', run: open })
  ctx.actions.register({ id: 'chat.focus', label: () => t('focus'), shortcut: 'Mod+L', menu: 'go', run: focus })
  ctx.actions.register({ id: 'chat.insert', run: insert })
  ctx.effect(() => tabs.follow())
  ctx.effect(() =>
    kernel.watch('sessions.list', {}, (sessions) => {
      for (const { cwd, id } of tabs.update(sessions)) void drafts.forget({ cwd, sessionId: id })
    }),
  )
}
