import './base.css'
import { Context } from '@deepseek-ai/cordis'
import { createRoot } from 'react-dom/client'
import { messageOf } from '#sdk'
import { guardComposition, WindowContext } from '#sdk/ui'
import { followAppearance } from './appearance.ts'
import { connect } from './connection/connect.ts'
import { App } from './layout/app.tsx'
import { Starting } from './layout/connection-views.tsx'
import { t } from './messages.ts'
import { ActionService } from './services/actions.ts'
import { SlotService } from './services/slots.ts'
import { Shell } from './services/workbench.ts'
import { loadWindowHalves } from './window-plugins.ts'

const ctx = new Context()
const kernel = connect()
const workbench = new Shell(kernel)
const slots = new SlotService(ctx)
const actions = new ActionService(ctx, (error) => workbench.notify(messageOf(error), 'error'))
ctx.provide('kernel', kernel)
ctx.provide('workbench', workbench)

actions.register({
  id: 'sidebar.toggle',
  shortcut: 'Mod+B',
  run: () => workbench.toggle('sidebar', workbench.state.getState().sidebar ?? slots.entries('sidebar')[0]?.id),
})

guardComposition(window)
addEventListener('keydown', (event) => actions.press(event))
// A file dropped beside a view that takes files would replace the page.
addEventListener('dragover', refuseFiles)
addEventListener('drop', refuseFiles)

function refuseFiles(event: DragEvent): void {
  if (event.dataTransfer?.types.includes('Files')) event.preventDefault()
}

const language = followAppearance(kernel)
const root = createRoot(document.getElementById('root')!)

async function start(): Promise<void> {
  const failures = await loadWindowHalves(ctx, await kernel.call('host.plugins', {}))
  for (const failure of failures) workbench.notify(t('pluginFailed', { ...failure }), 'error')
  await workbench.restore(slots.entries('sidebar')[0]?.id)
  root.render(
    <WindowContext value={{ kernel, slots, workbench, actions }}>
      <App shell={workbench} language={language} />
    </WindowContext>,
  )
}

root.render(<Starting kernel={kernel} />)
start().catch((error: unknown) => root.render(<Starting kernel={kernel} failure={messageOf(error)} />))
