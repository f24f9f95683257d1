import { type ReactNode, useEffect, useState } from 'react'
import type { OutputOf, RpcMethods } from '#sdk'
import { Button, Checkbox, Dialog, Form, Muted, TextField, useAsyncAction, useWindow } from '#sdk/ui'
import type { WorktreeDialogProps } from './dialogs.tsx'
import { t } from './messages.ts'
import type { Recipe } from './setups.ts'
import css from './worktrees.module.css'

type Choices = OutputOf<RpcMethods['worktrees.choices']>

export function CreateDialog({ cwd, onClose }: WorktreeDialogProps): ReactNode {
  const { kernel, workbench, actions } = useWindow()
  const [name, setName] = useState('')
  // If they cannot be read, creating fails too, and says why.
  const [loading] = useState(() => kernel.call('worktrees.choices', { cwd }).catch(() => undefined))
  const [choices, setChoices] = useState<Choices>()
  const [edited, setEdited] = useState<Recipe>()
  useEffect(() => void loading.then(setChoices), [loading])
  const recipe = edited ?? choices?.last

  const create = useAsyncAction(async () => {
    const chosen = recipe ?? (await loading)?.last
    // Enter came before the remembered command was on show, so it takes a second one.
    if (!recipe && chosen?.command) return
    await workbench.openWorkspace(await kernel.call('worktrees.create', { cwd, name, recipe: chosen }))
    onClose()
    actions.run('chat.open', {})
  })
  const submit = (): unknown => create.pending || create.run()
  const footer = (
    <>
      <Button variant="ghost" onClick={() => actions.run('worktrees.show', {})}>
        {t('show')}
      </Button>
      <Button onClick={onClose}>{t('cancel')}</Button>
      <Button variant="primary" pending={create.pending} onClick={submit}>
        {t(recipe?.command.trim() ? 'createAndRun' : 'confirmCreate')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('create')} description={t('createHint')} footer={footer} onClose={onClose}>
      <Form onSubmit={submit}>
        <TextField label={t('name')} error={create.error} value={name} placeholder="fix-login" onChange={setName} />
        {choices && recipe && <RecipeFields {...choices} recipe={recipe} onChange={setEdited} />}
        {/* With several fields, Enter submits only a form that has a button of its own. */}
        <button type="submit" hidden aria-label={t('confirmCreate')} />
      </Form>
    </Dialog>
  )
}

function RecipeFields({
  ignored,
  truncated,
  recipe,
  onChange,
}: Choices & { recipe: Recipe; onChange(this: void, recipe: Recipe): void }): ReactNode {
  const { carry, command } = recipe
  const toggle = (path: string, on: boolean): void =>
    onChange({ command, carry: on ? [...carry, path] : carry.filter((each) => each !== path) })
  return (
    <>
      {ignored.length > 0 && (
        <fieldset className={css.group}>
          <legend className={css.legend}>{t('carry')}</legend>
          <div className={css.list}>
            {ignored.map((path) => (
              <Checkbox key={path} label={path} checked={carry.includes(path)} onChange={(on) => toggle(path, on)} />
            ))}
            {truncated && <Muted>{t('carryCut', { count: ignored.length })}</Muted>}
          </div>
        </fieldset>
      )}
      <TextField
        mono
        rows={2}
        label={t('command')}
        hint={t('commandHint')}
        maxLength={4000}
        value={command}
        onChange={(typed) => onChange({ carry, command: typed })}
      />
    </>
  )
}
