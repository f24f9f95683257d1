import { Circle, CircleCheck, CircleDot, ListChecks } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context, isObject, type Todo } from '#sdk'
import { CallOutput, type CallView, defineMessages, Disclosure, ScrollBox, useProjection } from '#sdk/ui'
import css from './todos.module.css'

export const name = 'todo'
export const inject = ['slots']

const t = defineMessages({
  plan: 'Plan',
  progress: '{{done}} of {{total}} done',
  pending: 'To do',
  in_progress: 'In progress',
  completed: 'Done',
})

const ICONS = { pending: Circle, in_progress: CircleDot, completed: CircleCheck }

export function apply(ctx: Context): void {
  ctx.slots.add('toolView', {
    id: 'todo_write',
    icon: ListChecks,
    verb: () => t('plan'),
    object: (call) => progressOf(todosOf(call)),
    view: Written,
  })
  ctx.slots.add('chatDock', { id: 'todos', order: 10, view: CurrentPlan })
}

function todosOf({ args }: CallView): Todo[] {
  const isTodo = (each: unknown): each is Todo =>
    isObject(each) &&
    typeof each.content === 'string' &&
    typeof each.status === 'string' &&
    Object.hasOwn(ICONS, each.status)
  const todos: unknown[] = [args.todos].flat()
  return todos.every(isTodo) ? todos : []
}

function progressOf(todos: Todo[]): string {
  const done = todos.filter(({ status }) => status === 'completed').length
  return todos.length > 0 ? t('progress', { done, total: todos.length }) : ''
}

function Written({ call }: { call: CallView }): ReactNode {
  return call.result?.isError ? <CallOutput call={call} /> : <List todos={todosOf(call)} />
}

function CurrentPlan({ sessionId }: { sessionId: string }): ReactNode {
  const todos = useProjection(sessionId, 'todos') ?? []
  const current =
    todos.find(({ status }) => status === 'in_progress') ?? todos.find(({ status }) => status === 'pending')
  if (!current) return null
  const summary = (
    <>
      <span className={css.progress}>
        {t('plan')} · {progressOf(todos)}
      </span>
      <span className={css.current}>{current.content}</span>
    </>
  )
  return (
    <section className={css.dock} aria-label={t('plan')}>
      <Disclosure summary={summary}>
        <List todos={todos} />
      </Disclosure>
    </section>
  )
}

function List({ todos }: { todos: Todo[] }): ReactNode {
  return (
    <ScrollBox className={css.box} label={t('plan')}>
      <ul className={css.list}>
        {todos.map(({ content, status }, index) => {
          const Icon = ICONS[status]
          return (
            <li key={index} data-status={status}>
              <Icon aria-label={t(status)} />
              {content}
            </li>
          )
        })}
      </ul>
    </ScrollBox>
  )
}
