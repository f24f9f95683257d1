import { lazy, type ReactNode, Suspense } from 'react'
import type { Context } from '#sdk'
import { type EditorAddonProps, useFeed } from '#sdk/ui'
import { OperationNotice } from './operation-notice.tsx'

export const name = 'git-conflicts'
export const inject = ['slots', 'actions', 'kernel', 'workbench', 'gitView']

const ConflictBar = lazy(async () => ({ default: (await import('./conflict-bar.tsx')).ConflictBar }))

/** The editor names a file outside the open folder by its whole path. */
function isSameFile(listed: string, open: string): boolean {
  const path = open.replaceAll('\\', '/')
  return (
    listed === path ||
    (listed.startsWith('../') && /^(\/|\w:)/.test(path) && path.endsWith(listed.replace(/^(\.\.\/)+/, '/')))
  )
}

export function apply(ctx: Context): void {
  const { slots, actions, workbench, gitView } = ctx

  function open(path: string, whole: boolean): void {
    const { cwd } = workbench.state.getState()
    if (cwd)
      void gitView.perform(cwd, async () => (await import('./open-conflict.ts')).openConflict(ctx, cwd, path, whole))
  }

  function Addon({ place: { cwd, path }, editor }: EditorAddonProps): ReactNode {
    const { value: status } = useFeed('git.status', { cwd })
    const file = status?.files.find((each) => each.unstaged === 'conflicted' && isSameFile(each.path, path))
    if (!status || !file) return null
    return (
      <Suspense>
        <ConflictBar
          {...{ cwd, status, editor, gitView }}
          path={file.path}
          tabPath={path}
          onWhole={() => open(file.path, true)}
        />
      </Suspense>
    )
  }

  slots.add('gitNotice', { id: name, view: (props) => <OperationNotice {...props} gitView={gitView} /> })
  slots.add('editorAddon', { id: name, order: -10, view: Addon })
  actions.register({ id: 'git.openConflict', run: ({ path }) => open(path, false) })
}
