import { Check, Folder, FolderOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, defineMessages, folderName, SlotViews, Stack, useFeed, useSlot, useWindow } from '#sdk/ui'
import css from './steps.module.css'

const t = defineMessages({
  welcome: 'Welcome to Bridle',
  welcomeLead: 'Open a folder and give the agent a task. You approve what matters.',
  open: 'Open a folder',
  recent: 'Recent folders',
  setup: 'Choose a model',
  setupLead: 'The agent needs a model to work with. You can change it at any time.',
  progress: 'Steps',
  folder: 'Folder',
  model: 'Model',
  task: 'First task',
})

const STEPS = ['folder', 'model', 'task'] as const
const MAX_RECENT = 5

function takeIdleFocus(element: HTMLElement | null): void {
  if (document.activeElement === document.body) element?.focus()
}

export function FolderStep(): ReactNode {
  const { actions, workbench } = useWindow()
  const recent = useFeed('workspaces.recent', {}).value ?? []
  const sources = useSlot('folderSource')
  return (
    <Page step="folder" title={t('welcome')} lead={t('welcomeLead')}>
      <Stack direction="row" gap={2} wrap>
        <Button
          ref={takeIdleFocus}
          className={css.open}
          variant="primary"
          icon={FolderOpen}
          onClick={() => actions.run('workspace.pick', {})}
        >
          {t('open')}
        </Button>
        {sources.map(({ id, icon, label, run }) => (
          <Button key={id} className={css.open} icon={icon} onClick={run}>
            {label()}
          </Button>
        ))}
      </Stack>
      {recent.length > 0 && (
        <section>
          <h2 className={css.caption}>{t('recent')}</h2>
          {recent.slice(0, MAX_RECENT).map((path) => (
            <button
              key={path}
              type="button"
              className={css.recent}
              title={path}
              onClick={() => void workbench.openWorkspace(path).catch(workbench.report)}
            >
              <Folder />
              {folderName(path)}
              <span className={css.path}>{path}</span>
            </button>
          ))}
        </section>
      )}
    </Page>
  )
}

export function SetupStep(): ReactNode {
  return (
    <Page step="model" title={t('setup')} lead={t('setupLead')}>
      <SlotViews slot="firstRun" props={{}} filter={({ role }) => role === 'setup'} />
    </Page>
  )
}

function Page({
  step,
  title,
  lead,
  children,
}: {
  step: (typeof STEPS)[number]
  title: string
  lead: string
  children: ReactNode
}): ReactNode {
  const hasAlternatives = useSlot('firstRun').some(({ role }) => role === 'alternative')
  return (
    <div className={css.scroller}>
      <div className={css.page}>
        <ol className={css.steps} aria-label={t('progress')}>
          {STEPS.map((each, index) => (
            <li key={each} aria-current={each === step ? 'step' : undefined}>
              <span className={css.number}>{index < STEPS.indexOf(step) ? <Check /> : index + 1}</span>
              {t(each)}
            </li>
          ))}
        </ol>
        <div>
          <h1 ref={step === 'model' ? takeIdleFocus : undefined} tabIndex={-1} className={css.title}>
            {title}
          </h1>
          <p className={css.lead}>{lead}</p>
        </div>
        {children}
        {hasAlternatives && (
          <div className={css.alternatives}>
            <SlotViews slot="firstRun" props={{}} filter={({ role }) => role === 'alternative'} />
          </div>
        )}
      </div>
    </div>
  )
}
