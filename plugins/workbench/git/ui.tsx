import { GitBranch, GitCompare } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { Context, Disposer, GitStatus } from '#sdk'
import { createUiState, type MainViewProps, StatusItem, useFeed, useWorkbench } from '#sdk/ui'
import { type CommitDraft, createCommitDraft } from './commit-box.tsx'
import css from './git.module.css'
import { CHANGES, createGitView } from './git-view.tsx'
import { t } from './messages.ts'
import { GitSidebar } from './sidebar.tsx'
import { SignIn } from './sign-in.tsx'
import { DIFF_VIEW, GitDiff } from './views.tsx'

export const name = 'git'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

const POLL_MS = 3000
/** A slow repository is polled less often, so that git is at work for a thirtieth of the time at most. */
const POLL_REST_FACTOR = 30

export function apply(ctx: Context): void {
  const { slots, actions, kernel, workbench } = ctx
  const memory = createUiState(kernel, workbench.report)
  const view = createGitView(ctx)
  const { confirm } = view
  let latest: { cwd?: string; status?: GitStatus | null } = {}
  const drafts = new Map<string, CommitDraft>()

  function draftOf(cwd: string): CommitDraft {
    if (!drafts.has(cwd)) drafts.set(cwd, createCommitDraft(cwd, kernel, memory, confirm))
    return drafts.get(cwd)!
  }

  function Sidebar(): ReactNode {
    const cwd = useWorkbench((state) => state.cwd)
    return (
      cwd && (
        <GitSidebar
          key={cwd}
          cwd={cwd}
          draft={draftOf(cwd)}
          view={view}
          known={latest.cwd === cwd ? latest.status : undefined}
        />
      )
    )
  }

  function Diff(props: MainViewProps): ReactNode {
    return <GitDiff {...props} confirm={confirm} />
  }

  function Branch(): ReactNode {
    const cwd = useWorkbench((state) => state.cwd)
    const status = useFeed('git.status', cwd ? { cwd } : undefined).value
    useEffect(() => void (latest = { cwd, status }), [cwd, status])
    const { branch, upstream } = status ?? {}
    if (!branch) return null
    const { ahead = 0, behind = 0 } = upstream ?? {}
    const counts = `${behind > 0 ? ` ${behind}↓` : ''}${ahead > 0 ? ` ${ahead}↑` : ''}`
    const title = ahead + behind > 0 ? `${branch} · ${t('counts', { ahead, behind })}` : branch
    return (
      <StatusItem aria-label={t('branch', { branch }) + counts} title={title} onClick={show}>
        <GitBranch />
        <span className={css.branch}>{branch}</span>
        {counts}
      </StatusItem>
    )
  }

  function show(): void {
    view.show(CHANGES)
    const { cwd } = workbench.state.getState()
    if (cwd && latest.status !== null) draftOf(cwd).state.setState({ wantsFocus: true })
  }

  const entry = { id: name, order: -20, label: () => t('git') }
  slots.add('activityBar', { ...entry, icon: GitBranch })
  slots.add('sidebar', { ...entry, view: Sidebar })
  slots.add('mainView', { id: DIFF_VIEW, icon: GitCompare, label: () => t('diff'), view: Diff, document: true })
  slots.add('statusBar', { id: name, side: 'left', order: -90, view: Branch })
  slots.add('overlay', { id: 'git-sign-in', view: SignIn })
  ctx.provide('gitView', view)
  actions.register({ id: 'git.show', label: () => t('show'), shortcut: 'Mod+Shift+G', menu: 'view', run: show })
  ctx.effect(() => pollWhileFocused(ctx))
}

/** Nothing announces what a terminal or another program does to the files. */
function pollWhileFocused({ kernel, workbench }: Context): Disposer {
  let due = 0

  async function refresh(): Promise<void> {
    const { cwd } = workbench.state.getState()
    if (!cwd || due === Infinity) return
    const started = Date.now()
    due = Infinity
    // The feed shows a failure.
    await Promise.allSettled([kernel.call('git.refresh', { cwd })])
    due = Date.now() + POLL_REST_FACTOR * (Date.now() - started)
  }

  const onFocus = (): void => void refresh()
  const timer = setInterval(() => document.hasFocus() && Date.now() >= due && onFocus(), POLL_MS)
  window.addEventListener('focus', onFocus)
  return () => {
    clearInterval(timer)
    window.removeEventListener('focus', onFocus)
  }
}
