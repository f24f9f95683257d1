import { type ReactNode, useState } from 'react'
import { FormDialog, folderName, TextField, useAsyncAction, useFeed, useRequest, useWindow } from '#sdk/ui'
import css from './git.module.css'
import { t } from './messages.ts'
import type { Question } from './tasks.ts'

/** In every window, since the one that began the task may have turned to another folder. */
export function SignIn(): ReactNode {
  const [question] = useFeed('git.questions', {}).value ?? []
  return question && <Asking key={question.id} {...question} />
}

function Asking({ id, cwd, kind, text }: Question): ReactNode {
  const { kernel } = useWindow()
  const request = useRequest()
  const [typed, setTyped] = useState('')
  const confirms = kind === 'confirm'
  const submit = useAsyncAction(() => kernel.call('git.answer', { id, answer: confirms ? 'yes' : typed }))
  return (
    <FormDialog
      size="md"
      title={t(confirms ? 'trustTitle' : 'signInTitle')}
      description={t(confirms ? 'trustHint' : 'signInHint', { folder: folderName(cwd) })}
      submitLabel={t(confirms ? 'trust' : 'signIn')}
      submit={submit}
      onClose={() => request('git.answer', { id })}
    >
      <pre className={css.prompt}>{text}</pre>
      {!confirms && (
        <TextField label={t(kind)} type={kind === 'secret' ? 'password' : 'text'} value={typed} onChange={setTyped} />
      )}
    </FormDialog>
  )
}
