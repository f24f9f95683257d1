import type { SelectItem } from '@earendil-works/pi-tui'
import { PERMISSION_MODES, type PromptCommand, UsageError } from '#sdk'
import { checkSetUp, type Link, listSessions } from '#sdk/front-end'
import { currentLanguage } from '#sdk/shared/labels'
import type { Conversation } from './conversation.ts'
import { t } from './messages.ts'
import { accent, dim, inertLine } from './style.ts'

export type ListedCommand = PromptCommand

/** What the terminal's own commands act on. */
export interface Stage {
  readonly link: Link
  readonly conversation: Conversation
  commands(): ListedCommand[]
  pick(title: string, items: SelectItem[]): Promise<string | undefined>
  /** Moves to an earlier session, or to a new one. */
  open(sessionId?: string): Promise<void>
  quit(): void
}

const KEYS = [
  ['Enter', 'keyEnter'],
  ['Alt+Enter', 'queue'],
  ['Ctrl+J', 'keyNewLine'],
  ['Esc', 'keyStop'],
  ['Tab', 'keyTab'],
  ['Ctrl+O', 'keyDetails'],
  ['Ctrl+D', 'quit'],
] as const

export const OWN_COMMANDS = {
  async help(stage) {
    const line = (name: string, meaning: string): string =>
      `${accent(inertLine(name).padEnd(11))} ${dim(inertLine(meaning))}`
    const keys = KEYS.map(([key, meaning]) => line(key, t(meaning)))
    const commands = stage.commands().map(({ name, description }) => line(`/${name}`, description))
    stage.conversation.remark([...keys, '', ...commands].join('\n'))
  },

  new: (stage) => stage.open(),
  clear: (stage) => stage.open(),

  async resume(stage) {
    const sessions = await listSessions(stage.link, stage.conversation.cwd)
    if (sessions.length === 0) throw new UsageError(t('noSessions'))
    const items = sessions.map(({ id, title, updatedAt }) => ({
      value: id,
      label: title || t('untitled'),
      description: new Date(updatedAt).toLocaleString(currentLanguage(), { dateStyle: 'medium', timeStyle: 'short' }),
    }))
    const sessionId = await stage.pick(t('resume'), items)
    if (sessionId) await stage.open(sessionId)
  },

  async continue({ conversation }) {
    if (!conversation.canContinue) throw new UsageError(t('nothingToContinue'))
    await conversation.control(conversation.wayOn)
  },

  async send({ conversation }) {
    if (!conversation.canSendNow) throw new UsageError(t('nothingToSend'))
    await conversation.sendNow()
  },

  queue: ({ conversation }, text) => conversation.send(text, 'followup'),

  async mode(stage, typed) {
    const items = PERMISSION_MODES.map((value) => ({ value, label: t(value) }))
    const wanted = typed || (await stage.pick(t('mode'), items))
    if (!wanted) return
    const mode = PERMISSION_MODES.find((each) => each === wanted)
    if (!mode) throw new UsageError(t('noSuchMode', { modes: PERMISSION_MODES.join(', ') }))
    await stage.conversation.choose({ mode })
  },

  async model(stage, typed) {
    const model = typed || (await stage.pick(t('model'), await modelsOf(stage.link)))
    if (!model) return
    await checkSetUp(stage.link, stage.conversation.cwd, { model })
    await stage.conversation.choose({ model })
  },

  quit: async (stage) => stage.quit(),
} satisfies Record<string, (stage: Stage, input: string) => Promise<void>>

export const OWN_NAMES = Object.keys(OWN_COMMANDS) as (keyof typeof OWN_COMMANDS)[]

async function modelsOf(link: Link): Promise<SelectItem[]> {
  const names = await link.read('models.names', {})
  if (names.length === 0) throw new UsageError(t('noModels'))
  return names.map((value) => ({ value, label: value }))
}

/** Runs the terminal's own command that a line names. Any other line is for the kernel. */
export function runOwnCommand(stage: Stage, line: string): Promise<void> | undefined {
  const [, typed, input = ''] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? []
  const name = OWN_NAMES.find((each) => each === typed)
  return name && OWN_COMMANDS[name](stage, input)
}
