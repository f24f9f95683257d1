import { Check, CircleStop } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import { createStore, type StoreApi, useStore } from 'zustand'
import { codeOf, hasConflicts, messageOf } from '#sdk'
import {
  Button,
  IconButton,
  type KernelClient,
  Notice,
  Stack,
  TextArea,
  translate,
  type UiState,
  type GitView,
  type GitViewProps,
  useSlot,
} from '#sdk/ui'
import css from './git.module.css'
import { t } from './messages.ts'

const ONE_LINE_CHARS = 32
const MAX_ROWS = 8

/** A folder's next commit. It outlives the sidebar, which can be closed while a hook runs. */
export interface CommitDraft {
  state: StoreApi<{ message: string; pending?: boolean; error?: string; wantsFocus?: boolean }>
  read(this: void): string
  write(this: void, message: string): void
  /** Git's message for a merge fills an empty box, and goes with the merge unless it was edited. */
  propose(message: string | undefined): void
  /** Resolves to whether a commit was made. */
  commit(anyStaged: boolean): Promise<boolean>
  stop(): void
}

export function createCommitDraft(
  cwd: string,
  kernel: KernelClient,
  memory: UiState,
  confirm: GitView['confirm'],
): CommitDraft {
  const key = `commit-message:${cwd}`
  const state: CommitDraft['state'] = createStore(() => ({ message: '' }))
  const fail = (error: unknown): false => (state.setState({ error: messageOf(error) }), false)
  let proposed: string | undefined
  memory.follow<string>(key, (saved = '', first) => {
    const typed = first ? state.getState().message : ''
    write(typed === proposed && saved ? saved : saved + typed)
  })

  function write(message: string): void {
    state.setState({ message })
    memory.set(key, (message !== proposed && message) || null)
  }

  function propose(next: string | undefined): void {
    const { message } = state.getState()
    if (next !== proposed && (!message || message === proposed)) state.setState({ message: next ?? '' })
    proposed = next
  }

  async function commit(anyStaged: boolean): Promise<boolean> {
    const { message, pending } = state.getState()
    if (pending) return false
    if (!message.trim()) return fail(t('needsMessage'))
    // A merge that keeps only our side stages nothing, and still takes a commit.
    if (!anyStaged && proposed === undefined) return fail(t('needsStaged'))
    state.setState({ pending: true, error: undefined })
    try {
      if (!(await confirm(cwd, 'commit'))) return false
      await kernel.call('git.commit', { cwd, message })
      if (state.getState().message === message) write('')
      return true
    } catch (error) {
      return codeOf(error) !== 'GIT_STOPPED' && fail(error)
    } finally {
      state.setState({ pending: false })
    }
  }

  return {
    state,
    read: () => state.getState().message,
    write,
    propose,
    commit,
    stop: () => void kernel.call('git.stop', { cwd, task: 'commit' }).catch(fail),
  }
}

export function CommitBox({ draft, ...place }: GitViewProps & { draft: CommitDraft }): ReactNode {
  const { message, pending, error, wantsFocus } = useStore(draft.state)
  const box = useRef<HTMLTextAreaElement>(null)
  const [notices, extras] = [useSlot('gitNotice'), useSlot('commitAction')]
  const isBlocked = hasConflicts(place.status)
  const commit = (): Promise<boolean> => draft.commit(place.status.files.some(({ staged }) => staged))

  useEffect(() => {
    if (!wantsFocus) return
    box.current?.focus()
    draft.state.setState({ wantsFocus: false })
  }, [draft, wantsFocus])

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || !(event.metaKey || event.ctrlKey)) return
    event.preventDefault()
    if (!isBlocked) void commit()
  }

  const shown = notices.map(({ id, view: View }) => <View key={id} {...place} commit={commit} />)
  // Continuing keeps the message and the author of the commit that is being replayed. A commit here would not.
  if (place.status.operation === 'rebase' && place.status.mergeMessage !== undefined) return shown
  return (
    <>
      {shown}
      <TextArea
        ref={box}
        rows={Math.min(Math.max(message.split('\n').length + Number(message.length > ONE_LINE_CHARS), 2), MAX_ROWS)}
        aria-label={t('message')}
        placeholder={t('message')}
        value={message}
        onChange={({ target }) => draft.write(target.value)}
        onKeyDown={onKeyDown}
      />
      <Stack direction="row" gap={1} wrap>
        <Button
          className={css.commit}
          variant="primary"
          icon={Check}
          pending={pending}
          disabled={isBlocked}
          onClick={() => void commit()}
        >
          {t('commit')}
        </Button>
        {pending && <IconButton icon={CircleStop} label={t('stop')} onClick={() => draft.stop()} />}
        {extras.map(({ id, view: View }) => (
          <View key={id} {...place} read={draft.read} write={draft.write} />
        ))}
      </Stack>
      {error && (
        <Notice tone="error">
          {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- A hook's output scrolls. */}
          <div className={css.complaint} tabIndex={0}>
            {translate(error)}
          </div>
        </Notice>
      )}
    </>
  )
}
