import { ProcessTerminal, setCapabilityOverrides, TuiMainScreen } from '@earendil-works/pi-tui'
import { type SessionChoices, UsageError } from '#sdk'
import { checkSetUp, findSession, type Link, onStopSignal, print, type WithLink } from '#sdk/front-end'
import { resolve } from '#sdk/node/paths'
import { translate } from '#sdk/shared/labels'
import { OWN_COMMANDS } from './commands.ts'
import { t } from './messages.ts'
import { Screen } from './screen.ts'
import { dim, inert, yellow } from './style.ts'

export interface TuiOptions extends Pick<SessionChoices, 'model' | 'preset' | 'mode'> {
  cwd?: string
  /** `true` offers a list. */
  resume?: string | true
}

export async function chat({ cwd: folder, resume, ...choices }: TuiOptions, withLink: WithLink): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new UsageError('bridle tui needs a terminal. In a script or a pipe, use: bridle run "your task"')

  await withLink(async (link) => {
    const sessionId = resume === true ? undefined : resume
    const cwd = await workspaceOf(link, folder, sessionId)
    const warnings = await checkSetUp(link, cwd, choices)
    const { model = choices.model } = await link.read('sessions.options', { sessionId, cwd, preset: choices.preset })
    if (!model) warnings.push(t('noModel'))

    // A link shows its address, so that its words cannot lead somewhere else.
    setCapabilityOverrides({ hyperlinks: false, images: null })
    const tui = new TuiMainScreen(new ProcessTerminal())
    let quit = (): void => {}
    const quitting = new Promise<void>((done) => (quit = done))
    const screen = new Screen(tui, link, cwd, choices, quit)
    if (sessionId) await screen.open(sessionId)
    else screen.conversation.remark(dim(t('welcome')))
    if (link.isAttached()) screen.conversation.remark(dim(t('attached')))
    for (const warning of warnings) screen.conversation.remark(yellow(inert(translate(warning))))
    if (resume === true) screen.attempt(OWN_COMMANDS.resume(screen))

    onStopSignal(quit)
    process.stdin.on('end', quit).on('error', quit)
    await show(tui, screen, Promise.race([quitting, link.broken]))

    const { conversation } = screen
    if (conversation.isRunning && link.isAttached()) print(t('goesOn'))
    if (conversation.sessionId) print(t('resumeWith', { command: `bridle tui --resume ${conversation.sessionId}` }))
  })
}

/** Gives the terminal back as it was, even if the process dies of an error. */
async function show(tui: TuiMainScreen, screen: Screen, until: Promise<void>): Promise<void> {
  const restore = (): void => tui.stop()
  process.once('exit', restore)
  tui.addChild(screen)
  tui.setFocus(screen)
  tui.start()
  try {
    await until
  } finally {
    screen.close()
    tui.renderNow()
    // The release of the key that quit would otherwise reach the shell.
    await tui.terminal.drainInput()
    process.off('exit', restore)
    restore()
  }
}

async function workspaceOf(link: Link, folder?: string, sessionId?: string): Promise<string> {
  const session = sessionId === undefined ? undefined : await findSession(link, sessionId)
  if (sessionId !== undefined && !session)
    throw new UsageError(`There is no session ${sessionId}. Leave out the id to pick from a list.`)
  if (session && folder === undefined) return session.cwd
  const root = await link.call('workspaces.open', { path: resolve(folder ?? '.') })
  if (session && root !== session.cwd)
    throw new UsageError(`Session ${session.id} works in ${session.cwd}, not in ${root}. Leave out --cwd.`)
  return root
}
