import './base.css'
import { Context } from '@deepseek-ai/cordis'
import { createRoot } from 'react-dom/client'
import { messageOf } from '#sdk'
import { withoutStacks } from '#sdk/shared'
import { untilAnswered } from '#sdk/shared/rpc-client'
import { sendUnsentState, WindowContext } from '#sdk/ui'
import { readAddress, writeAddress } from './address.ts'
import { followAppearance } from './appearance.ts'
import { guardComposition } from './composition.ts'
import { connect } from './connection/connect.ts'
import { App } from './layout/app.tsx'
import { Starting } from './layout/connection-views.tsx'
import { registerLayoutActions } from './layout/layout-actions.ts'
import { t } from './messages.ts'
import { ActionService } from './services/actions.ts'
import { SlotService } from './services/slots.ts'
import { Shell } from './services/workbench.ts'
import { WINDOW_HALVES } from './window-halves.ts'
import { loadWindowHalves } from './window-plugins.ts'

const QUIET_START_MS = 300

const ctx = new Context()
const kernel = connect()
const slots = new SlotService(ctx)
const workbench = new Shell(kernel, slots)
const actions = new ActionService(ctx, workbench.report)
ctx.provide('kernel', kernel)
ctx.provide('workbench', workbench)

registerLayoutActions(actions, workbench, slots)

guardComposition(window)
addEventListener('keydown', (event) => actions.press(event))
addEventListener('keydown', (event) => actions.pressInEditor(event), { capture: true })
// A file dropped beside a view that takes files would replace the page.
addEventListener('dragover', refuseFiles)
addEventListener('drop', refuseFiles)

function refuseFiles(event: DragEvent): void {
  if (event.dataTransfer?.types.includes('Files')) event.preventDefault()
}

const { language, loaded } = followAppearance(kernel)
const root = createRoot(document.getElementById('root')!)

async function start(): Promise<void> {
  await loaded()
  // Drawing it would slow a start that is nearly over.
  const waiting = setTimeout(() => root.render(<Starting kernel={kernel} />), QUIET_START_MS)
  const [names] = await untilAnswered(() =>
    Promise.all([kernel.call('host.plugins', {}), sendUnsentState(kernel)]),
  ).finally(() => clearTimeout(waiting))
  // The setting has come by now, and may name another language than the system's.
  await loaded()
  const failures = await withoutStacks(() => loadWindowHalves(ctx, names, WINDOW_HALVES))
  for (const failure of failures) workbench.notify(t('pluginFailed', { ...failure }), 'error')
  workbench.state.subscribe(({ cwd }, before) => cwd !== before.cwd && writeAddress('folder', cwd))
  await workbench.restore(readAddress('folder'))
  const sessionId = readAddress('session')
  if (sessionId) actions.run('chat.open', { sessionId })
  writeAddress('session', undefined)
  root.render(
    <WindowContext value={{ kernel, slots, workbench, actions }}>
      <App shell={workbench} language={language} />
    </WindowContext>,
  )
}

start().catch((error: unknown) => root.render(<Starting kernel={kernel} failure={messageOf(error)} />))
