import { type ReactNode, useState } from 'react'
import type { Json } from '#sdk'
import { orUndefined } from '#sdk/shared'
import { Button, defineMessages, Form, Notice, Stack, TextBox, useAsyncAction } from '#sdk/ui'

const t = defineMessages({ key: 'Option’s name', value: 'Value, as text or JSON', add: 'Add' })

/** For a plugin that does not say which options it has. */
export function NewOption({ save }: { save(this: void, field: string, value: Json): Promise<void> }): ReactNode {
  const [key, setKey] = useState('')
  const [text, setText] = useState('')
  const add = useAsyncAction(async () => {
    await save(key.trim(), orUndefined(() => JSON.parse(text) as Json) ?? text)
    setKey('')
    setText('')
  })
  return (
    <Form onSubmit={() => key.trim() && add.run()}>
      <Stack gap={2}>
        <Stack direction="row" gap={2}>
          <TextBox label={t('key')} value={key} onChange={setKey} />
          <TextBox label={t('value')} value={text} onChange={setText} />
          <Button type="submit" pending={add.pending} disabled={!key.trim()}>
            {t('add')}
          </Button>
        </Stack>
        {add.error && <Notice tone="error">{add.error}</Notice>}
      </Stack>
    </Form>
  )
}
