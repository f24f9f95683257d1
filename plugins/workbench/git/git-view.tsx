// The `gitView` service: the questions and reports that the plugins of the Git view share.
import { createStore, type StoreApi } from 'zustand'
import { codeOf, type Context, messageOf } from '#sdk'
import {
  addOverlay,
  Button,
  Dialog,
  type GitQuestion,
  type GitReport,
  type GitView,
  Stack,
  unsavedFiles,
} from '#sdk/ui'
import css from './git.module.css'
import { t } from './messages.ts'

export const VIEW_ID = 'git'
export const CHANGES = 'changes'
const MAX_NAMED = 10

export interface ViewState {
  page: string
  /** By folder: how the last thing ended. */
  reports: Record<string, GitReport | undefined>
}

export interface OwnGitView extends GitView {
  state: StoreApi<ViewState>
  tell(this: void, cwd: string, report: GitReport | undefined): void
}

function named(paths: string[]): { files: string } {
  return { files: paths.slice(0, MAX_NAMED).join(', ') + (paths.length > MAX_NAMED ? ', …' : '') }
}

export function createGitView({ kernel, slots, workbench }: Context): OwnGitView {
  const overlay = addOverlay(slots, VIEW_ID)
  const state = createStore<ViewState>(() => ({ page: CHANGES, reports: {} }))
  let cancelQuestion: (() => void) | undefined

  function show(page = state.getState().page): void {
    state.setState({ page })
    workbench.show('sidebar', VIEW_ID)
  }

  function tell(cwd: string, report: GitReport | undefined): void {
    state.setState(({ reports }) => ({ reports: { ...reports, [cwd]: report } }))
    const { cwd: open, sidebar } = workbench.state.getState()
    if (report && (open !== cwd || sidebar !== VIEW_ID))
      workbench.notify(report.text, report.tone === 'error' ? 'error' : 'info')
  }

  async function perform(cwd: string, work: () => Promise<GitReport | string | void>): Promise<boolean> {
    tell(cwd, undefined)
    try {
      const ending = await work()
      if (ending) tell(cwd, typeof ending === 'string' ? { tone: 'success', text: ending } : ending)
      return true
    } catch (error) {
      tell(cwd, { tone: codeOf(error) === 'GIT_STOPPED' ? 'warning' : 'error', text: messageOf(error) })
      return false
    }
  }

  function ask<Choice extends string>({
    title,
    description,
    choices,
  }: GitQuestion<Choice>): Promise<Choice | undefined> {
    cancelQuestion?.()
    return new Promise((resolve) => {
      cancelQuestion = () => resolve(undefined)
      overlay((close) => {
        const answer = (choice?: Choice): void => (close(), resolve(choice))
        const footer = (
          <>
            <Button onClick={() => answer()}>{t('cancel')}</Button>
            {choices.map(({ value, label, danger }, index) => (
              <Button
                key={value}
                variant={danger ? 'danger' : index === choices.length - 1 ? 'primary' : 'secondary'}
                onClick={() => answer(value)}
              >
                {label}
              </Button>
            ))}
          </>
        )
        const size = choices.length > 1 ? 'md' : 'sm'
        const text = <div className={css.question}>{description}</div>
        return (
          <Dialog key={title} size={size} title={title} description={text} footer={footer} onClose={() => answer()} />
        )
      })
    })
  }

  async function goOnDespite(title: string, label: string, warnings: (string | false)[]): Promise<boolean> {
    const lines = warnings.filter((warning) => warning !== false)
    if (lines.length === 0) return true
    const description = (
      <Stack gap={2}>
        {lines.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </Stack>
    )
    return Boolean(await ask({ title, description, choices: [{ value: 'on', label }] }))
  }

  async function confirm(cwd: string, step: 'stage' | 'commit', paths?: string[]): Promise<boolean> {
    const edited = unsavedFiles(workbench.state.getState().tabs)
    const { markers, unsaved } = await kernel.call('git.risks', { cwd, paths, edited, staged: step === 'commit' })
    return goOnDespite(t(`${step}Title`), t(`${step}Anyway`), [
      markers.length > 0 && t('markers', named(markers)),
      unsaved.length > 0 && t('unsaved', named(unsaved)),
    ])
  }

  async function mayChangeFiles(...folders: string[]): Promise<boolean> {
    const found = await Promise.all(folders.map((cwd) => kernel.call('git.occupants', { cwd })))
    const { cwd = '', tabs } = workbench.state.getState()
    const edited = folders.includes(cwd) ? unsavedFiles(tabs) : []
    const unsaved = [...new Set([...edited, ...found.flatMap((each) => each.unsaved)])]
    return goOnDespite(t('inUseTitle'), t('goOn'), [
      found.some(({ running }) => running > 0) && t('running'),
      unsaved.length > 0 && t('staysUnsaved', named(unsaved)),
    ])
  }

  async function withStash<Result>(attempt: (stash: boolean) => Promise<Result>): Promise<Result | undefined> {
    try {
      return await attempt(false)
    } catch (error) {
      if (codeOf(error) !== 'GIT_DIRTY') throw error
      // Git indents the files that it names.
      const files = messageOf(error).match(/(?<=^\t).+/gm)
      const warnings = [files !== null && t('dirtyFiles', named(files)), t('dirtyHint')]
      return (await goOnDespite(t('dirtyTitle'), t('stashFirst'), warnings)) ? attempt(true) : undefined
    }
  }

  const reportOf: GitView['reportOf'] = (outcome, done) => {
    if (!outcome) return undefined
    const { result, stashed } = outcome
    if (result === 'conflicts') show(CHANGES)
    // The list of conflicts speaks for itself.
    const said = { done, unchanged: t('unchanged'), conflicts: '' }[result]
    const text = [said, stashed && t('inStash')].filter(Boolean).join(' ')
    return text ? { tone: stashed ? 'warning' : 'success', text } : undefined
  }

  return { state, show, tell, perform, ask, confirm, mayChangeFiles, withStash, reportOf }
}
