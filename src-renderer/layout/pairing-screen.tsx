import { KeyRound } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { Button, EmptyState, Form, TextField, useAsyncAction } from '#sdk/ui'
import { readAddress, writeAddress } from '../address.ts'
import { pair } from '../connection/token.ts'
import { t } from '../messages.ts'
import css from './layout.module.css'

/** The whole window, in a browser that the kernel does not know. */
export function PairingScreen(): ReactNode {
  const [code, setCode] = useState(() => readAddress('pair') ?? '')
  const submit = useAsyncAction(async () => {
    writeAddress('pair', undefined)
    const failure = await pair(code)
    if (failure) throw new Error(t(failure))
    location.reload()
  })
  const submitScanned = useEffectEvent(() => readAddress('pair') && submit.run())
  useEffect(() => void submitScanned(), [])

  const form = (
    <Form className={css.pairing} onSubmit={submit.run}>
      <TextField
        label={t('code')}
        error={submit.error}
        mono
        inputMode="numeric"
        autoComplete="one-time-code"
        value={code}
        onChange={setCode}
      />
      <Button type="submit" variant="primary" pending={submit.pending} disabled={!code.trim()}>
        {t('pair')}
      </Button>
    </Form>
  )
  return (
    <main className={css.screen}>
      <EmptyState icon={KeyRound} title={t('refused')} description={t('refusedHint')} action={form} />
    </main>
  )
}
