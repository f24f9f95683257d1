import { MessageCircleQuestion } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context, isObject } from '#sdk'
import { CallOutput, type CallView, Muted, Stack, useFeed } from '#sdk/ui'
import { t } from './messages.ts'
import { QuestionCard } from './question-card.tsx'

export const name = 'ask-user'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('chatDock', { id: 'questions', order: 20, view: NextQuestions })
  ctx.slots.add('toolView', {
    id: 'ask_user_question',
    icon: MessageCircleQuestion,
    verb: () => t('verb'),
    object: (call) => questionsOf(call).join(' '),
    view: Answers,
    expanded: ({ state }) => state === 'done',
  })
}

function questionsOf({ args }: CallView): string[] {
  return [args.questions]
    .flat()
    .flatMap((each) => (isObject(each) && typeof each.question === 'string' ? each.question : []))
}

function NextQuestions({ sessionId }: { sessionId: string }): ReactNode {
  const next = useFeed('questions.pending', { sessionId }).value?.[0]
  return next && <QuestionCard key={next.id} pending={next} />
}

function Answers({ call }: { call: CallView }): ReactNode {
  if (call.result?.isError) return <CallOutput call={call} />
  const answers = call.result?.meta?.answers as string[][] | undefined
  return (
    <Stack gap={2}>
      {questionsOf(call).map((question, index) => (
        <div key={index}>
          <Muted>{question}</Muted>
          {answers && <div>{[answers[index]].flat().join(' · ') || t('skipped')}</div>}
        </div>
      ))}
    </Stack>
  )
}
