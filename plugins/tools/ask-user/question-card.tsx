import { type ReactNode, useState } from 'react'
import type { PendingQuestions } from '#sdk'
import type { Question } from '#sdk/shared'
import {
  Button,
  Checkbox,
  type Controlled,
  Form,
  Notice,
  RadioGroup,
  revealHidden,
  Stack,
  TextBox,
  useAsyncAction,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import css from './question.module.css'

interface Draft {
  chosen: string[]
  typed: string
}

export function QuestionCard({ pending: { id, questions, askerName } }: { pending: PendingQuestions }): ReactNode {
  const { kernel } = useWindow()
  const [drafts, setDrafts] = useState<Draft[]>(() => questions.map(() => ({ chosen: [], typed: '' })))
  const send = useAsyncAction((answers: string[][]) => kernel.call('questions.answer', { id, answers }))
  const answers = drafts.map(({ chosen, typed }) => [...chosen, typed.trim()].filter(Boolean))
  const title = askerName ? t('titleNamed', { name: revealHidden(askerName) }) : t('title')
  return (
    <Form data-awaits-answer className={css.card} aria-label={title} onSubmit={() => send.run(answers)}>
      {askerName && <div className={css.asker}>{title}</div>}
      <div className={css.questions}>
        {questions.map((question, index) => (
          <QuestionFields
            key={index}
            asked={question}
            value={drafts[index] as Draft}
            onChange={(draft) => setDrafts(drafts.with(index, draft))}
          />
        ))}
      </div>
      {send.error && <Notice tone="error">{send.error}</Notice>}
      <Stack direction="row" gap={2}>
        <Button type="submit" variant="primary" pending={send.pending} disabled={answers.flat().length === 0}>
          {t('send')}
        </Button>
        <Button variant="ghost" onClick={() => void send.run([])}>
          {t('skip')}
        </Button>
      </Stack>
    </Form>
  )
}

function QuestionFields({ value: draft, onChange, asked }: Controlled<Draft> & { asked: Question }): ReactNode {
  const { question, options = [], multi_select: many, optionsOnly } = asked
  const prompt = t(options.length > 0 ? 'other' : 'own')

  function toggle(label: string, checked: boolean): void {
    onChange({ ...draft, chosen: checked ? [...draft.chosen, label] : draft.chosen.filter((each) => each !== label) })
  }

  return (
    <fieldset className={css.question}>
      <legend>{question}</legend>
      {many &&
        options.map(({ label, description }, index) => (
          <Checkbox
            key={index}
            label={label}
            description={description}
            checked={draft.chosen.includes(label)}
            onChange={(checked) => toggle(label, checked)}
          />
        ))}
      {!many && options.length > 0 && (
        <RadioGroup
          label={question}
          value={draft.chosen[0]}
          options={options.map(({ label, description }) => ({ value: label, label, description }))}
          onChange={(label) => onChange({ chosen: [label], typed: '' })}
        />
      )}
      {!(optionsOnly && options.length > 0) && (
        <TextBox
          label={prompt}
          maxLength={10_000}
          value={draft.typed}
          onChange={(typed) => onChange({ chosen: many ? draft.chosen : [], typed })}
        />
      )}
    </fieldset>
  )
}
