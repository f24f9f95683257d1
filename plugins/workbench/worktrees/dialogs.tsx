import { Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  Badge,
  Button,
  type Closable,
  ConfirmDialog,
  Dialog,
  folderName,
  Form,
  IconButton,
  Notice,
  Row,
  Spinner,
  TextField,
  useAsyncAction,
  useCall,
  useWindow,
} from '#sdk/ui'
import type { Worktree } from './index.ts'
import { t } from './messages.ts'
import type { Occupants } from './occupants.ts'

export interface WorktreeDialogProps extends Closable {
  cwd: string
}

export function CreateDialog({ cwd, onClose }: WorktreeDialogProps): ReactNode {
  const { kernel, workbench, actions } = useWindow()
  const [name, setName] = useState('')
  const create = useAsyncAction(async () => {
    await workbench.openWorkspace(await kernel.call('worktrees.create', { cwd, name }))
    onClose()
    actions.run('chat.open', {})
  })
  const submit = (): unknown => create.pending || create.run()
  const footer = (
    <>
      <Button variant="ghost" onClick={() => actions.run('worktrees.show', {})}>
        {t('show')}
      </Button>
      <Button onClick={onClose}>{t('cancel')}</Button>
      <Button variant="primary" pending={create.pending} onClick={submit}>
        {t('confirmCreate')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('create')} description={t('createHint')} footer={footer} onClose={onClose}>
      <Form onSubmit={submit}>
        <TextField label={t('name')} error={create.error} value={name} placeholder="fix-login" onChange={setName} />
      </Form>
    </Dialog>
  )
}

interface Removal extends Occupants {
  path: string
  /** The files with uncommitted changes that the user is warned of. */
  discard: number
}

export function ListDialog({ cwd, onClose }: WorktreeDialogProps): ReactNode {
  const { kernel } = useWindow()
  const [removal, setRemoval] = useState<Removal>()
  if (!removal) return <List cwd={cwd} onClose={onClose} onRemove={setRemoval} />
  const { path, discard, unsaved, jobs, sessions } = removal
  const warnings = [
    discard > 0 && t('dirty', { count: discard }),
    unsaved.length > 0 && t('unsaved', { files: unsaved.join(', ') }),
    jobs.length > 0 && t('jobs', { count: jobs.length, commands: jobs.map((job) => job.slice(0, 60)).join(', ') }),
    t('removeHint'),
    sessions > 0 && t('sessions', { count: sessions }),
  ]
  return (
    <ConfirmDialog
      danger
      title={t('removeTitle', { name: folderName(path) })}
      description={warnings.filter(Boolean).join(' ')}
      confirmLabel={t(discard + unsaved.length > 0 ? 'discard' : 'remove')}
      onConfirm={() => kernel.call('worktrees.remove', { cwd, path, discard, unsaved })}
      onClose={() => setRemoval(undefined)}
    />
  )
}

function List({
  cwd,
  onClose,
  onRemove,
}: WorktreeDialogProps & { onRemove(this: void, removal: Removal): void }): ReactNode {
  const { kernel, workbench, actions } = useWindow()
  const { value, error } = useCall('worktrees.list', { cwd })
  const act = useAsyncAction(async (wish: 'open' | 'remove', { path }: Worktree) => {
    if (wish === 'remove') {
      const discard = await kernel.call('worktrees.uncommitted', { path })
      return onRemove({ path, discard, ...(await kernel.call('worktrees.occupants', { path })) })
    }
    await workbench.openWorkspace(path)
    onClose()
  })

  function row(tree: Worktree): ReactNode {
    const name = folderName(tree.path)
    return (
      <Row key={tree.path} label={tree.branch ?? t('detached')} description={tree.path}>
        {tree.current || tree.missing ? (
          <Badge>{t(tree.current ? 'current' : 'missing')}</Badge>
        ) : (
          <Button size="sm" aria-label={t('openName', { name })} onClick={() => void act.run('open', tree)}>
            {t('open')}
          </Button>
        )}
        {!tree.main && !tree.current && (
          <IconButton
            size="sm"
            icon={Trash2}
            label={t('removeName', { name })}
            onClick={() => void act.run('remove', tree)}
          />
        )}
      </Row>
    )
  }

  const failure = error?.message ?? act.error
  const footer = (
    <Button icon={Plus} onClick={() => actions.run('worktrees.create', {})}>
      {t('create')}
    </Button>
  )
  return (
    <Dialog title={t('worktrees')} footer={footer} onClose={onClose}>
      {value ? <div>{value.map(row)}</div> : !error && <Spinner />}
      {failure && <Notice tone="error">{failure}</Notice>}
    </Dialog>
  )
}
