import { MessageCircleQuestion } from 'lucide-react'
import type { ReactNode } from 'react'
import { z } from 'zod/mini'
import { type Context } from '#sdk'
import { CallOutput, type CallView, Muted, Stack, useFeed } from '#sdk/ui'
import { t } from './messages.ts'
import { QuestionCard } from './question-card.tsx'

export const name = 'ask-user'
export const inject = ['slots']

const questionList = z.array(z.object({ question: z.string() }))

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
  return questionList.safeParse(args.questions).data?.map(({ question }) => question) ?? []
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
