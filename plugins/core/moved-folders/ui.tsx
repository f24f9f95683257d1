import { FolderInput } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Context, type SessionEvent, splitAddress } from '#sdk'
import {
  addOverlay,
  type Closable,
  defineMessages,
  FormDialog,
  Muted,
  Notice,
  ResumeButton,
  Stack,
  TextField,
  type TurnEndingProps,
  useAsyncAction,
  useFeed,
  useProjection,
  useWindow,
  useWorkbench,
} from '#sdk/ui'

export const name = 'moved-folders'
export const inject = ['slots', 'kernel', 'actions']

const t = defineMessages({
  gone: 'This session’s folder is gone',
  goneHint: '{{folder}} was moved, renamed or removed. You can read the session, and it can go on in another folder.',
  locate: 'Choose its folder…',
  title: 'Where is the folder now?',
  about: 'All sessions of {{folder}} will work there. No file is moved.',
  folder: 'Folder',
  confirm: 'Use this folder',
  paused: 'Paused, because {{folder}} was not there.',
  moved: 'Now working in {{to}}',
})

export function apply(ctx: Context): void {
  // A folder is moved in another program, so the time to look is when the user comes back.
  ctx.effect(() => {
    const check = (): void => void ctx.kernel.call('sessions.checkFolders', {}).catch(() => {})
    window.addEventListener('focus', check)
    return () => window.removeEventListener('focus', check)
  })
  const show = addOverlay(ctx.slots, name)
  ctx.actions.register({
    id: 'folder.locate',
    run: ({ folder, onEnd }) =>
      show((close) => (
        <LocateDialog folder={folder} onClose={() => (close(), onEnd(false))} onMoved={() => (close(), onEnd(true))} />
      )),
  })
  ctx.slots.add('chatDock', { id: 'folder-gone', order: -100, view: FolderGone })
  ctx.slots.add('turnEnding', { id: 'FOLDER_GONE', view: Paused })
  ctx.slots.add('chatRow', { id: 'session-moved', type: 'session/moved', view: Moved })
}

function FolderGone({ sessionId }: { sessionId: string }): ReactNode {
  const [asking, setAsking] = useState<string>()
  const cwd = useFeed('sessions.list', {}).value?.find(({ id }) => id === sessionId)?.cwd
  const gone = useFeed('sessions.goneFolders', {}).value ?? []
  const { ending } = useProjection(sessionId, 'latestTurn') ?? {}
  // A folder on another machine is only known to be gone from a turn that looked for it.
  const missed = ending?.kind === 'blocked' && ending.code === 'FOLDER_GONE' && ending.detail?.folder === cwd

  if (asking) return <LocateDialog sessionId={sessionId} folder={asking} onClose={() => setAsking(undefined)} />
  if (!cwd || !(splitAddress(cwd).origin ? missed : gone.includes(cwd))) return null
  const locate = { label: t('locate'), variant: 'primary', onClick: () => setAsking(cwd) } as const
  return (
    <Notice tone="warning" title={t('gone')} button={locate}>
      {t('goneHint', { folder: cwd })}
    </Notice>
  )
}

interface LocateProps extends Closable {
  sessionId?: string
  folder: string
  onMoved?(this: void): void
}

function LocateDialog({ sessionId, folder, onClose, onMoved = onClose }: LocateProps): ReactNode {
  const { kernel, actions, workbench } = useWindow()
  const [to, setTo] = useState(useWorkbench(({ cwd }) => cwd) ?? folder)
  const move = useAsyncAction(async () => {
    await (sessionId
      ? kernel.call('sessions.move', { sessionId, to: to.trim() })
      : kernel.call('sessions.moveFolder', { from: folder, to: to.trim() }))
    await workbench.openWorkspace(to.trim())
    onMoved()
    if (sessionId) actions.run('chat.open', { sessionId })
  })
  const heading = { title: t('title'), description: t('about', { folder }) }
  return (
    <FormDialog size="md" {...heading} submitLabel={t('confirm')} submit={move} disabled={!to.trim()} onClose={onClose}>
      <TextField label={t('folder')} mono value={to} onChange={setTo} />
    </FormDialog>
  )
}

function Paused({ sessionId, reason, resumable }: TurnEndingProps): ReactNode {
  const resume = resumable && <ResumeButton sessionId={sessionId} />
  return <Notice action={resume}>{t('paused', reason.detail as { folder: string })}</Notice>
}

function Moved({ event }: { event: SessionEvent }): ReactNode {
  return (
    <Stack direction="row" gap={2}>
      <FolderInput size={14} />
      <Muted>{t('moved', (event as SessionEvent<'session/moved'>).data)}</Muted>
    </Stack>
  )
}
