import type { ReactNode } from 'react'
import { Button, type GitView, type GitViewProps, Notice, useAsyncAction, useWindow } from '#sdk/ui'
import css from './conflicts.module.css'
import { t } from './messages.ts'

const MAX_NAMED = 20

export function OperationNotice(
  props: GitViewProps & { gitView: GitView; commit(this: void): Promise<boolean> },
): ReactNode {
  const { cwd, status, gitView, commit } = props
  const { kernel } = useWindow()
  const { operation, files } = status
  const count = files.filter(({ unstaged }) => unstaged === 'conflicted').length

  const goOn = useAsyncAction(() => {
    // These end with a commit, whose message is in the box below.
    if (operation === 'merge') return commit()
    const commits = (operation === 'cherry-pick' || operation === 'revert') && files.some(({ staged }) => staged)
    return gitView.perform(cwd, async () => {
      if (!(await gitView.mayChangeFiles(cwd)) || !(await (commits ? commit() : gitView.confirm(cwd, 'commit')))) return
      const outcome = await kernel.call('conflicts.continue', { cwd })
      return outcome.result === 'unchanged' ? t('finished') : gitView.reportOf(outcome, t('finished'))
    })
  })

  const abort = useAsyncAction(() =>
    gitView.perform(cwd, async () => {
      const reset = files.filter(({ staged, unstaged }) => staged || unstaged === 'conflicted').map(({ path }) => path)
      const named = reset.slice(0, MAX_NAMED).join(', ') + (reset.length > MAX_NAMED ? ', …' : '')
      const description = operation ? t('abortHint') : t('abortStashHint', { files: named })
      const choices = [{ value: 'abort', label: t('abort'), danger: true }]
      if ((await gitView.ask({ title: t('abortTitle'), description, choices })) && (await gitView.mayChangeFiles(cwd)))
        await kernel.call('conflicts.abort', { cwd })
    }),
  )

  if (!operation && count === 0) return null
  return (
    <Notice tone={count > 0 ? 'warning' : 'info'} title={t(`doing.${operation ?? 'stash'}`)}>
      <div>{count > 0 ? t('left', { count }) : t('ready')}</div>
      <div className={css.steps}>
        {operation && (
          <Button size="sm" disabled={count > 0} pending={goOn.pending} onClick={() => void goOn.run()}>
            {t('continue')}
          </Button>
        )}
        <Button size="sm" pending={abort.pending} onClick={() => void abort.run()}>
          {t('abort')}
        </Button>
      </div>
    </Notice>
  )
}
