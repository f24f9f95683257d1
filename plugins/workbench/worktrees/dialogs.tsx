import { GitMerge, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  Badge,
  Button,
  type Closable,
  ConfirmDialog,
  Dialog,
  folderName,
  IconButton,
  Notice,
  Row,
  Spinner,
  useAsyncAction,
  useCall,
  useWindow,
} from '#sdk/ui'
import type { Worktree } from './trees.ts'
import { t } from './messages.ts'
import type { Occupants } from './occupants.ts'

export interface WorktreeDialogProps extends Closable {
  cwd: string
}

interface ListProps extends WorktreeDialogProps {
  onMerge(this: void, path: string): Promise<void>
}

interface Removal extends Occupants {
  path: string
  /** The files with uncommitted changes that the user is warned of. */
  discard: number
}

export function ListDialog({ cwd, onMerge, onClose }: ListProps): ReactNode {
  const { kernel } = useWindow()
  const [removal, setRemoval] = useState<Removal>()
  if (!removal) return <List cwd={cwd} onMerge={onMerge} onClose={onClose} onRemove={setRemoval} />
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
  onMerge,
  onRemove,
}: ListProps & { onRemove(this: void, removal: Removal): void }): ReactNode {
  const { kernel, workbench, actions } = useWindow()
  const { value, error } = useCall('worktrees.list', { cwd })
  const act = useAsyncAction(async (wish: 'open' | 'merge' | 'remove', { path }: Worktree) => {
    if (wish === 'merge') return onMerge(path)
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
        {!tree.main && !tree.missing && (
          <IconButton
            size="sm"
            icon={GitMerge}
            label={t('mergeName', { name })}
            onClick={() => void act.run('merge', tree)}
          />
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
