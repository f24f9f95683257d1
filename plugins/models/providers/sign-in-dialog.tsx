import { ExternalLink } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { CredentialStore } from '#sdk'
import {
  Button,
  CopyButton,
  Dialog,
  Field,
  Form,
  Muted,
  Notice,
  Spinner,
  Stack,
  TextInput,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import type { CatalogItem, SignInQuestion } from './contract.ts'
import { t } from './messages.ts'
import css from './ui.module.css'

/** The flows word their own questions, in English. These two choices are common to them. */
const CHOICES: Record<string, (() => string) | undefined> = {
  browser: () => t('signInBrowser'),
  device_code: () => t('signInDevice'),
}

export interface SignInDialogProps {
  item: CatalogItem
  store: CredentialStore
  onClose(this: void): void
}

export function SignInDialog({ item, store, onClose }: SignInDialogProps): ReactNode {
  const feed = useFeed('models.signIn', { id: item.id, store })
  const { done, note, url, code, question, error = feed.error?.message } = feed.value ?? {}
  useEffect(() => {
    if (done) onClose()
  }, [done, onClose])

  return (
    <Dialog
      title={t('signInTo', { name: item.name })}
      onClose={onClose}
      footer={<Button onClick={onClose}>{t('cancel')}</Button>}
    >
      <Stack gap={4}>
        {url?.startsWith('https://') && (
          <Stack direction="row" gap={2}>
            <Button variant="primary" icon={ExternalLink} onClick={() => window.open(url, '_blank', 'noreferrer')}>
              {t('signInOpen')}
            </Button>
            <CopyButton text={url} label={t('signInCopy')} />
          </Stack>
        )}
        {code && (
          <Stack direction="row" gap={2}>
            {t('signInCode')}
            <code className={css.deviceCode}>{code}</code>
            <CopyButton text={code} />
          </Stack>
        )}
        {question && <Question key={question.id} question={question} />}
        {error && <Notice tone="error">{error}</Notice>}
        {!error && !question && (
          <Stack direction="row" gap={2}>
            <Spinner />
            <Muted>{note ?? t('signInWaiting')}</Muted>
          </Stack>
        )}
      </Stack>
    </Dialog>
  )
}

function Question({ question: { id, message, isSecret, choices } }: { question: SignInQuestion }): ReactNode {
  const { kernel } = useWindow()
  const [typed, setTyped] = useState('')
  const answer = useAsyncAction((text: string) => kernel.call('models.answer', { questionId: id, text }))

  if (choices)
    return (
      <Stack gap={2}>
        {choices.every((choice) => CHOICES[choice.id]) ? undefined : message}
        {choices.map((choice) => (
          <Button key={choice.id} onClick={() => void answer.run(choice.id)}>
            {CHOICES[choice.id]?.() ?? choice.label}
          </Button>
        ))}
        {answer.error && <Notice tone="error">{answer.error}</Notice>}
      </Stack>
    )

  return (
    <Form onSubmit={() => answer.run(typed)}>
      <Field label={message} error={answer.error}>
        <div className={css.withButton}>
          <TextInput
            type={isSecret ? 'password' : 'text'}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Button type="submit">{t('continue')}</Button>
        </div>
      </Field>
    </Form>
  )
}
