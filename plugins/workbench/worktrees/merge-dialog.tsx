import { type ReactNode, useState } from 'react'
import { MAX_COMMIT_MESSAGE_CHARS } from '#sdk'
import { Checkbox, type Closable, FormDialog, Notice, TextField, useAsyncAction, useRequest } from '#sdk/ui'
import type { MergePlan } from './merge-back.ts'
import { t } from './messages.ts'
import css from './worktrees.module.css'

interface MergeDialogProps extends Closable {
  plan: MergePlan
  /** With a message, the uncommitted work is committed first. The dialog stays open if this throws or gives false. */
  onMerge(this: void, message: string | undefined): Promise<boolean>
}

export function MergeDialog({ plan, onMerge, onClose }: MergeDialogProps): ReactNode {
  const { branch, into, main, commits, uncommitted, uncommittedCount: count } = plan
  const [included, setIncluded] = useState(count > 0)
  const [message, setMessage] = useState('')
  const submit = useAsyncAction(async () => (await onMerge(included ? message : undefined)) && onClose())
  const request = useRequest()

  function cancel(): void {
    if (submit.pending) {
      request('git.stop', { cwd: plan.path, task: 'commit' })
      request('git.stop', { cwd: main, task: 'merge' })
    }
    onClose()
  }

  return (
    <FormDialog
      size="md"
      title={t('mergeTitle', { branch, into })}
      description={`${commits > 0 ? `${t('commits', { count: commits, into })} ` : ''}${t('mergeHint', { main })}`}
      submitLabel={t(included ? 'commitAndMerge' : 'merge')}
      disabled={included ? !message.trim() : commits === 0}
      submit={submit}
      onClose={cancel}
    >
      {commits + count === 0 && <Notice>{t('nothingToMerge', { into })}</Notice>}
      {included && (
        <TextField label={t('message')} maxLength={MAX_COMMIT_MESSAGE_CHARS} value={message} onChange={setMessage} />
      )}
      {count > 0 && (
        <div>
          <Checkbox label={t('include', { count })} checked={included} onChange={setIncluded} />
          {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- A long list scrolls. */}
          <div className={css.files} tabIndex={0}>
            {[...uncommitted, ...(count > uncommitted.length ? ['…'] : [])].join('\n')}
          </div>
        </div>
      )}
    </FormDialog>
  )
}
