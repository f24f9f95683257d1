import {
  type Component,
  parseKey,
  type SelectItem,
  truncateToWidth,
  type TUI,
  visibleWidth,
} from '@earendil-works/pi-tui'
import { messageOf, type SessionChoices, type Submission } from '#sdk'
import type { Link } from '#sdk/front-end'
import { approvalWords } from '#sdk/ui/approval-words'
import { translate } from '#sdk/shared/labels'
import { type ListedCommand, OWN_NAMES, runOwnCommand, type Stage } from './commands.ts'
import { Composer } from './composer.ts'
import { Conversation } from './conversation.ts'
import { Dialog } from './dialog.ts'
import { menuOf } from './menus.ts'
import { t } from './messages.ts'
import { Picker } from './picker.ts'
import { activityLines, SPINNER_MS, statusLine } from './status.ts'
import { bold, dim, inert, inertLine, red, yellow } from './style.ts'
import { createTranscript, wordsOf } from './transcript.ts'

/** The whole terminal: it draws the conversation, and decides whom a key is for. */
export class Screen implements Component, Stage {
  conversation: Conversation
  private readonly composer: Composer
  private transcript?: { width: number; draw: ReturnType<typeof createTranscript> }
  private dialog?: { requestId: string; view: Dialog }
  private picker?: Picker
  private kernelCommands: ListedCommand[] = []
  private spinner?: NodeJS.Timeout
  private isDetailed = false
  private isAboutToQuit = false
  private isClosed = false

  constructor(
    private readonly tui: TUI,
    readonly link: Link,
    cwd: string,
    private readonly choices: SessionChoices,
    readonly quit: () => void,
  ) {
    this.conversation = this.begin(cwd, choices)
    this.composer = new Composer(tui)
    this.composer.onSubmit = (text) => this.submit(text, this.conversation.isRunning ? 'steer' : 'followup')
    link.onLost(() => this.conversation.remark(yellow(t('lost'))))
    link.onAttached(() => this.conversation.remark(dim(t('attached'))))
    link.watch('commands.list', { cwd }, (commands) => {
      this.kernelCommands = commands
      this.composer.offer(this.commands(), cwd)
    })
  }

  commands(): ListedCommand[] {
    return [
      ...OWN_NAMES.map((name) => ({ name, description: t(name) })),
      ...this.kernelCommands.map((command) => ({ ...command, description: translate(command.description) })),
    ]
  }

  async open(sessionId?: string, choices: SessionChoices = this.choices): Promise<void> {
    this.conversation.close()
    this.conversation = this.begin(this.conversation.cwd, choices)
    if (sessionId) await this.conversation.resume(sessionId)
    this.refresh()
  }

  pick(title: string, items: SelectItem[]): Promise<string | undefined> {
    return new Promise((resolve) => {
      this.picker = new Picker(title, items, (value) => {
        this.picker = undefined
        this.refresh()
        resolve(value)
      })
      this.refresh()
    })
  }

  attempt(work: Promise<unknown> | undefined): void {
    work?.catch((error: unknown) => this.fail(error))
  }

  /** Leaves only the conversation behind. */
  close(): void {
    this.isClosed = true
    this.conversation.close()
    this.dialog?.view.close()
    clearTimeout(this.spinner)
  }

  invalidate(): void {
    this.transcript = undefined
  }

  render(width: number): string[] {
    if (this.transcript?.width !== width)
      this.transcript = { width, draw: createTranscript(width, this.isDetailed, this.link) }
    const heading = `${bold('Bridle')} ${dim(inertLine(this.conversation.cwd))}`
    const lines = [heading, ...this.transcript.draw(this.conversation.entries()), ...this.controls(width)]
    return lines.map((line) => (visibleWidth(line) > width ? truncateToWidth(line, width, '…') : line))
  }

  handleInput(key: string): void {
    const name = parseKey(key)
    const { conversation, composer, picker } = this
    const dialog = this.dialog?.view
    const wasAboutToQuit = this.isAboutToQuit
    this.isAboutToQuit = false

    if (picker) picker.press(key)
    else if (dialog?.isTyping) dialog.press(key)
    else if (name === 'ctrl+c') this.interrupt(wasAboutToQuit)
    else if (name === 'ctrl+d' && !composer.getText()) this.quit()
    else if (name === 'ctrl+o') this.toggleDetails()
    else if (composer.isShowingAutocomplete()) composer.handleInput(key)
    else if (name === 'escape') this.attempt(conversation.canStop ? conversation.control('agent.cancel') : undefined)
    else for (const each of dialog?.press(key) ?? [key]) this.compose(each)
    this.refresh()
  }

  private begin(cwd: string, choices: SessionChoices): Conversation {
    return new Conversation(this.link, cwd, choices, {
      changed: () => this.refresh(),
      failed: (error) => this.fail(error),
      rewound: (sessionId) => this.attempt(this.open(sessionId, {})),
    })
  }

  private fail(error: unknown): void {
    this.conversation.remark(red(inert(translate(messageOf(error)))))
  }

  private controls(width: number): string[] {
    const { conversation, composer, picker } = this
    // The library blanks the cell under its cursor when it stops.
    if (this.isClosed) return ['']
    if (picker) return picker.render(width)
    const dialog = this.dialog?.view
    const count = conversation.requests.length - 1
    const behind = count > 0 ? `  ${approvalWords('more', { count })}` : ''
    composer.focused = !dialog?.isTyping
    return [
      ...(dialog?.render(width, this.tui.terminal.rows, behind) ?? activityLines(conversation, Date.now())),
      ...composer.render(width),
      this.isAboutToQuit ? yellow(t('pressAgain')) : statusLine(conversation),
    ]
  }

  private refresh(): void {
    if (this.isClosed) return
    this.showRequest()
    clearTimeout(this.spinner)
    if (this.conversation.isRunning && !this.dialog) this.spinner = setTimeout(() => this.refresh(), SPINNER_MS)
    this.tui.requestRender()
  }

  /** A dialog stays while its request waits. One that is not in sight is not open, so that it arms only once it is. */
  private showRequest(): void {
    const requests = this.picker ? [] : this.conversation.requests
    if (requests.some(({ id }) => id === this.dialog?.requestId)) return
    this.dialog?.view.close()
    const [request] = requests
    this.dialog = request && {
      requestId: request.id,
      view: new Dialog(
        menuOf(request, this.link, (answer) => this.attempt(answer)),
        () => this.refresh(),
      ),
    }
  }

  private compose(key: string): void {
    const { composer, conversation } = this
    const name = parseKey(key)
    if (name === 'alt+up') {
      this.attempt(conversation.takeBack().then((entry) => entry && this.restore(wordsOf(entry.message))))
    } else if (name === 'alt+enter') {
      const text = composer.getExpandedText().trim()
      composer.setText('')
      if (text) this.submit(text, 'followup')
    } else composer.handleInput(key)
  }

  private restore(text: string): void {
    this.composer.restore(text)
    this.refresh()
  }

  private submit(text: string, delivery: Submission['delivery']): void {
    const { conversation } = this
    if (!text) return this.attempt(conversation.canContinue ? conversation.control(conversation.wayOn) : undefined)
    this.composer.addToHistory(text)
    const sending =
      runOwnCommand(this, text) ??
      conversation.send(text, delivery).catch((error: unknown) => {
        this.restore(text)
        throw error
      })
    this.attempt(sending)
  }

  private interrupt(wasAboutToQuit: boolean): void {
    if (wasAboutToQuit) return this.quit()
    if (this.composer.getText()) return this.composer.setText('')
    if (this.conversation.canStop) this.attempt(this.conversation.control('agent.cancel'))
    this.isAboutToQuit = true
  }

  private toggleDetails(): void {
    this.isDetailed = !this.isDetailed
    this.invalidate()
  }
}
