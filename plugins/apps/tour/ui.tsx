import { Compass } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import {
  Button,
  currentLanguage,
  defineMessages,
  Muted,
  Notice,
  Stack,
  useAsyncAction,
  useFeed,
  useProjection,
  useRequest,
  useSlot,
  useWindow,
  type WindowServices,
} from '#sdk/ui'
import { DRAWING } from './drawing.ts'
import css from './tour.module.css'

export const name = 'tour'
export const inject = ['slots']

const t = defineMessages({
  take: 'Take the tour',
  about: 'No key needed. A script fixes a bug in a sample project.',
  task: 'A test fails in this project. Find the bug and fix it.',
  scripted: 'Scripted tour: no model is answering. The tools and approvals are real.',
  setUp: 'Set up a model',
  chess: 'Play chess',
  canvas: 'Edit a canvas',
  canvasHint: 'Select a box, press AI and type any wish. The script colours it green.',
})

export function apply(ctx: Context): void {
  ctx.slots.add('firstRun', { id: 'tour', role: 'alternative', view: TakeTheTour })
  ctx.slots.add('chatDock', { id: 'tour', order: -10, view: ScriptNotice })
}

async function startTour({ actions, kernel, workbench }: WindowServices): Promise<void> {
  const cwd = await kernel.call('tour.copySample', {})
  const choices = { model: `tour/${currentLanguage()}`, mode: 'ask', preset: 'standard' } as const
  const { id: sessionId } = await kernel.call('sessions.create', { cwd, choices })
  await workbench.openWorkspace(cwd)
  actions.run('chat.open', { sessionId })
  await kernel.call('agent.send', { sessionId, id: crypto.randomUUID(), text: t('task'), delivery: 'followup' })
}

function TakeTheTour(): ReactNode {
  const services = useWindow()
  // The first-run screen is gone once the folder opens, so a failure is told by the workbench.
  const start = useAsyncAction(() => startTour(services).catch(services.workbench.report))
  return (
    <Stack direction="row" wrap>
      <Button icon={Compass} pending={start.pending} onClick={() => void start.run()}>
        {t('take')}
      </Button>
      <Muted>{t('about')}</Muted>
    </Stack>
  )
}

function ScriptNotice({ sessionId }: { sessionId: string }): ReactNode {
  const { actions } = useWindow()
  const isTour = useFeed('sessions.options', { sessionId }).value?.model?.startsWith('tour/')
  const progress = useProjection(isTour ? sessionId : undefined, 'progress')
  // While it plays, the plan and the approvals need the room, and the model picker still says what it is.
  if (!progress || progress.open) return null
  const next = (
    <Stack direction="row" wrap>
      <SideTrips sessionId={sessionId} />
      <Button size="sm" onClick={() => actions.run('settings.open', { page: 'models' })}>
        {t('setUp')}
      </Button>
    </Stack>
  )
  return (
    <Notice>
      <Stack>
        {t('scripted')}
        {next}
      </Stack>
    </Notice>
  )
}

/** Each is offered only if its plugin is there. */
function SideTrips({ sessionId }: { sessionId: string }): ReactNode {
  const { actions } = useWindow()
  const request = useRequest()
  const [hasOpenedCanvas, setHasOpenedCanvas] = useState(false)
  const hasChess = useFeed('commands.list', {}).value?.some((command) => command.name === 'chess')
  const hasCanvas = useSlot('filePreview').some(({ matches }) => matches.test(DRAWING))

  function playChess(): void {
    request('agent.send', { sessionId, id: crypto.randomUUID(), text: '/chess', delivery: 'followup' })
  }

  function editCanvas(): void {
    actions.run('file.open', { path: DRAWING })
    setHasOpenedCanvas(true)
  }

  return (
    <>
      {hasChess && (
        <Button size="sm" onClick={playChess}>
          {t('chess')}
        </Button>
      )}
      {hasCanvas && (
        <Button size="sm" onClick={editCanvas}>
          {t('canvas')}
        </Button>
      )}
      {hasOpenedCanvas && <output className={css.hint}>{t('canvasHint')}</output>}
    </>
  )
}
