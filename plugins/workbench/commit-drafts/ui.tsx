import { CircleStop, Sparkles, Undo2 } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { createStore, useStore } from 'zustand'
import { codeOf, type Context, messageOf } from '#sdk'
import { Button, type CommitActionProps, createUiState, defineMessages, IconButton, Notice, Stack } from '#sdk/ui'
import type { Draft } from './draft.ts'

export const name = 'commit-drafts'
export const inject = ['slots', 'kernel', 'workbench']

const t = defineMessages({
  draft: 'Draft a message with the model',
  stop: 'Stop the draft',
  drafting: 'The model is writing a message…',
  restore: 'Restore my message',
  cut: 'The changes are large, so the model saw only a part of them.',
  withheld_one: '{{count}} file was not sent, as it holds secrets or the policy hides it.',
  withheld_other: '{{count}} files were not sent, as they hold secrets or the policy hides them.',
})

interface Drafting {
  pending?: boolean
  error?: string
  draft?: Draft
  /** The commit that the draft is to follow. */
  after?: string
}

/** What drafts have replaced, the newest last. It is offered until the next commit. */
interface Replaced {
  texts: string[]
  after?: string
}

export function apply({ slots, kernel, workbench }: Context): void {
  const memory = createUiState(kernel, workbench.report)
  /** By folder. It outlives the sidebar. */
  const drafting = createStore<Record<string, Drafting | undefined>>(() => ({}))
  const keyOf = (cwd: string): string => `replaced-commit-message:${cwd}`
  const replacedTexts = createStore<Record<string, Replaced | undefined>>(() => ({}))

  function keep(cwd: string, replaced: Replaced): void {
    replacedTexts.setState({ [cwd]: replaced })
    memory.set(keyOf(cwd), replaced.texts.length > 0 ? replaced : null)
  }

  function textsOf(replaced: Replaced | undefined, commit: string | undefined): string[] {
    return replaced && replaced.after === commit ? replaced.texts : []
  }

  async function start({ cwd, status: { commit }, read, write }: CommitActionProps): Promise<void> {
    const last = drafting.getState()[cwd]?.draft
    drafting.setState({ [cwd]: { pending: true } })
    try {
      const draft = await kernel.call('commitDrafts.write', { cwd, sessionId: workbench.state.getState().sessionId })
      // Only now, since the user may have typed meanwhile.
      const typed = read()
      if (typed.trim() && typed !== last?.message)
        keep(cwd, { texts: [...textsOf(replacedTexts.getState()[cwd], commit), typed], after: commit })
      write(draft.message)
      drafting.setState({ [cwd]: { draft, after: commit } })
    } catch (error) {
      drafting.setState({ [cwd]: { error: codeOf(error) === 'GIT_STOPPED' ? undefined : messageOf(error) } })
    }
  }

  function DraftButton(props: CommitActionProps): ReactNode {
    const { cwd, status, read, write } = props
    const { pending, error, draft, after } = useStore(drafting, (all) => all[cwd]) ?? {}
    const texts = textsOf(
      useStore(replacedTexts, (all) => all[cwd]),
      status.commit,
    )
    useEffect(() => memory.follow<Replaced>(keyOf(cwd), (stored) => replacedTexts.setState({ [cwd]: stored })), [cwd])

    function restore(): void {
      // A draft that has been edited is the user's text too.
      const edited = read().trim() && read() !== draft?.message ? [read()] : []
      write(texts.at(-1)!)
      keep(cwd, { texts: [...edited, ...texts.slice(0, -1)], after: status.commit })
      drafting.setState({ [cwd]: undefined })
    }

    const fresh = after === status.commit ? draft : undefined
    const gaps = [fresh?.cut && t('cut'), fresh?.withheld && t('withheld', { count: fresh.withheld })].filter(Boolean)
    const stop = (): void => void kernel.call('commitDrafts.stop', { cwd }).catch(workbench.report)
    return (
      <>
        <IconButton
          variant="secondary"
          icon={pending ? CircleStop : Sparkles}
          label={t(pending ? 'stop' : 'draft')}
          onClick={pending ? stop : () => void start(props)}
        />
        {(pending || error || gaps.length + texts.length > 0) && (
          <Stack gap={1} style={{ flexBasis: '100%' }}>
            {texts.length > 0 && !pending && (
              <Button size="sm" variant="ghost" icon={Undo2} title={texts.at(-1)} onClick={restore}>
                {t('restore')}
              </Button>
            )}
            {pending && <Notice>{t('drafting')}</Notice>}
            {gaps.length > 0 && <Notice>{gaps.join(' ')}</Notice>}
            {error && (
              <Notice tone="error" onDismiss={() => drafting.setState({ [cwd]: undefined })}>
                {error}
              </Notice>
            )}
          </Stack>
        )}
      </>
    )
  }

  slots.add('commitAction', { id: name, view: DraftButton })
}
