import { ClipboardList } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context, PendingPlan } from '#sdk'
import {
  Button,
  type CallView,
  type ComposerProps,
  defineMessages,
  Form,
  Markdown,
  Notice,
  Stack,
  TextInput,
  Tooltip,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'

export const name = 'plan-mode'
export const inject = ['slots']

const t = defineMessages({
  toggle: 'Plan first',
  toggleHint: 'The agent only reads until you accept its plan',
  planning: 'Planning',
  propose: 'Propose a plan',
  accepted: 'accepted',
  returned: 'sent back',
  question: 'Go ahead with this plan?',
  feedback: 'What should change?',
  accept: 'Accept the plan',
  revise: 'Keep planning',
})

export function apply({ slots }: Context): void {
  slots.add('composerAction', { id: name, order: 11, view: Toggle })
  slots.add('chatDock', { id: name, order: 20, view: NextPlan })
  slots.add('toolView', {
    id: 'submit_plan',
    icon: ClipboardList,
    verb: () => t('propose'),
    object: ({ state, result }) => (state === 'done' ? t(result?.meta?.accepted ? 'accepted' : 'returned') : ''),
    view: ({ call }: { call: CallView }): ReactNode => (
      <Markdown text={typeof call.args.plan === 'string' ? call.args.plan : ''} />
    ),
    expanded: () => true,
  })
}

function Toggle({ options: { plan = false }, choose }: ComposerProps): ReactNode {
  return (
    <Tooltip text={t('toggleHint')}>
      <Button
        variant={plan ? 'secondary' : 'ghost'}
        size="sm"
        icon={ClipboardList}
        aria-pressed={plan}
        onClick={() => choose({ plan: !plan })}
      >
        {t(plan ? 'planning' : 'toggle')}
      </Button>
    </Tooltip>
  )
}

function NextPlan({ sessionId }: { sessionId: string }): ReactNode {
  const next = useFeed('plans.pending', { sessionId }).value?.[0]
  return next && <Verdict key={next.id} pending={next} />
}

function Verdict({ pending: { id } }: { pending: PendingPlan }): ReactNode {
  const { kernel } = useWindow()
  const [feedback, setFeedback] = useState('')
  const answer = useAsyncAction((accepted: boolean) =>
    kernel.call('plans.answer', { id, accepted, feedback: feedback.trim() }),
  )
  return (
    <div data-awaits-answer>
      <Notice title={t('question')}>
        <Form aria-label={t('question')} style={{ marginTop: 8 }} onSubmit={() => answer.run(false)}>
          <TextInput
            aria-label={t('feedback')}
            placeholder={t('feedback')}
            maxLength={10_000}
            value={feedback}
            onChange={({ target }) => setFeedback(target.value)}
          />
          {answer.error && <Notice tone="error">{answer.error}</Notice>}
          <Stack direction="row" gap={2}>
            <Button variant="primary" onClick={() => void answer.run(true)}>
              {t('accept')}
            </Button>
            <Button type="submit">{t('revise')}</Button>
          </Stack>
        </Form>
      </Notice>
    </div>
  )
}
