import { CircleStop, Cog, Globe } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import {
  Badge,
  Button,
  EmptyState,
  IconButton,
  Output,
  StatusItem,
  useFeed,
  useRequest,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import type { JobInfo } from './index.ts'
import css from './jobs.module.css'
import { t } from './messages.ts'
import { Preview } from './preview.tsx'

export const name = 'jobs'
export const inject = ['slots', 'actions', 'workbench']

const PREVIEW = 'server-preview'

export function apply(ctx: Context): void {
  const { slots, actions, workbench } = ctx
  slots.add('bottomPanel', { id: name, order: 10, label: () => t('jobs'), view: Jobs })
  slots.add('statusBar', { id: name, side: 'left', order: 50, view: Running })
  slots.add('mainView', {
    id: PREVIEW,
    icon: Globe,
    label: () => t('preview'),
    view: Preview,
    document: true,
    keepAlive: true,
  })
  actions.register({
    id: 'jobs.show',
    label: () => t('show'),
    menu: 'terminal',
    run: () => workbench.show('bottomPanel', name),
  })
}

function useJobs(): JobInfo[] | undefined {
  const cwd = useWorkbench((state) => state.cwd)
  return useFeed('jobs.list', cwd ? { cwd } : undefined).value
}

function Running(): ReactNode {
  const { actions } = useWindow()
  const count = useJobs()?.filter(({ exit }) => !exit).length ?? 0
  return (
    count > 0 && (
      <StatusItem onClick={() => actions.run('jobs.show', {})}>
        <Cog />
        {t('running', { count })}
      </StatusItem>
    )
  )
}

function Jobs(): ReactNode {
  const jobs = useJobs()?.toReversed()
  const [chosen, setChosen] = useState<string>()
  const shown = jobs?.find(({ id }) => id === chosen) ?? jobs?.[0]
  const output = useFeed('jobs.output', shown && { id: shown.id }).value ?? ''
  if (!jobs) return null
  if (!shown) return <EmptyState icon={Cog} title={t('none')} description={t('noneHint')} />
  return (
    <div className={css.jobs}>
      <ul className={css.list}>
        {jobs.map((job) => (
          <Job key={job.id} job={job} shown={job === shown} onShow={() => setChosen(job.id)} />
        ))}
      </ul>
      <div className={css.output}>
        <Output key={shown.id} text={output} />
      </div>
    </div>
  )
}

function Job({
  job: { id, command, exit, addresses },
  shown,
  onShow,
}: {
  job: JobInfo
  shown: boolean
  onShow(this: void): void
}): ReactNode {
  const { workbench } = useWindow()
  const request = useRequest()
  const ending = exit && (exit.code === null ? t(exit.lost ? 'lost' : 'stopped') : t('exited', { code: exit.code }))
  return (
    <li className={css.job} data-shown={shown}>
      <button type="button" className={css.command} title={command} aria-pressed={shown} onClick={onShow}>
        {command}
      </button>
      <Badge tone={exit ? 'neutral' : 'success'}>{ending ?? t('isRunning')}</Badge>
      {!exit && (
        <IconButton
          size="sm"
          icon={CircleStop}
          label={t('stop', { command })}
          onClick={() => request('jobs.stop', { id })}
        />
      )}
      {addresses.map((url) => {
        const { host } = new URL(url)
        return (
          <div key={url} className={css.server}>
            <Button
              size="sm"
              icon={Globe}
              onClick={() => workbench.open({ id: `${PREVIEW}:${host}`, view: PREVIEW, title: host, params: { url } })}
            >
              {t('previewOf', { host })}
            </Button>
          </div>
        )
      })}
    </li>
  )
}
