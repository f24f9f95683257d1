import { ArrowDown, ArrowUp, ChevronsUp, Link, RefreshCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { createStore, useStore } from 'zustand'
import type { Context } from '#sdk'
import { addOverlay, Button, type GitViewProps, IconButton } from '#sdk/ui'
import { t } from './messages.ts'
import css from './sync.module.css'

export const name = 'git-sync'
export const inject = ['slots', 'actions', 'kernel', 'workbench', 'gitView']

type Step = keyof typeof import('./steps.tsx').STEPS

export function apply({ slots, actions, kernel, workbench, gitView }: Context): void {
  const show = addOverlay(slots, name)
  /** By folder. */
  const underWay = createStore<Record<string, Step | undefined>>(() => ({}))

  /** Resolves to whether the step went through. */
  async function start(step: Step): Promise<boolean> {
    const { cwd } = workbench.state.getState()
    if (!cwd) return false
    gitView.show()
    if (underWay.getState()[cwd]) return false
    underWay.setState({ [cwd]: step })
    let done = false
    await gitView.perform(cwd, async () => {
      const { STEPS } = await import('./steps.tsx')
      const ending = await STEPS[step]({ cwd, kernel, gitView, show })
      done = typeof ending === 'string'
      return ending
    })
    underWay.setState({ [cwd]: undefined })
    return done
  }

  function Toolbar({ cwd, status: { upstream, detached } }: GitViewProps): ReactNode {
    const busy = useStore(underWay, (steps) => steps[cwd])
    const propsOf = (step: Step): Parameters<typeof Button>[0] => ({
      size: 'sm',
      variant: 'secondary',
      pending: busy === step,
      disabled: Boolean(busy) && busy !== step,
      onClick: () => void start(step),
    })
    return (
      <div className={css.toolbar}>
        <Button {...propsOf('pull')} className={css.wide} icon={ArrowDown}>
          {t('pull')} {upstream?.behind || ''}
        </Button>
        <Button {...propsOf('push')} className={css.wide} icon={ArrowUp}>
          {t(upstream || detached ? 'push' : 'publish')} {upstream?.ahead || ''}
        </Button>
        <IconButton {...propsOf('fetch')} icon={RefreshCw} label={t('fetchAll')} />
      </div>
    )
  }

  slots.add('gitToolbar', { id: name, view: Toolbar })
  slots.add('gitMenu', { id: 'git.forcePush', order: 90, icon: ChevronsUp, label: () => t('forcePush') })
  slots.add('gitMenu', { id: 'git.changeAddress', order: 80, icon: Link, label: () => t('changeAddress') })
  actions.register({
    id: 'git.changeAddress',
    label: () => t('changeAddressCommand'),
    run: () => start('changeAddress'),
  })
  actions.register({ id: 'git.fetch', label: () => t('fetchCommand'), run: () => start('fetch') })
  actions.register({ id: 'git.pull', label: () => t('pullCommand'), run: () => start('pull') })
  actions.register({ id: 'git.push', label: () => t('pushCommand'), run: () => start('push') })
  actions.register({ id: 'git.publish', run: ({ onEnd }) => start('publish').then(onEnd) })
  actions.register({ id: 'git.forcePush', run: () => start('forcePush') })
}
