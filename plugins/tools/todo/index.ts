import type { Context, Projection, Todo } from '#sdk'

export const name = 'todo'
export const inject = ['tools', 'sessionProjections']

const latestList: Projection<'todos'> = {
  key: 'todos',
  onCopy: 'keep',
  init: () => [],
  apply: (todos, event) => (event.type === 'todo/write' ? event.data.todos : todos),
}

export function apply(ctx: Context): void {
  ctx.sessionProjections.register(latestList)
  ctx.tools.register<{ todos: Todo[] }, string>({
    name: 'todo_write',
    description:
      'Keep a plan that the user sees, for work of three steps or more. Send the whole list each time, and update it as you go.',
    parameters: {
      type: 'object',
      properties: {
        todos: {
          type: 'array',
          maxItems: 100,
          items: {
            type: 'object',
            properties: {
              content: { type: 'string', minLength: 1, maxLength: 500 },
              status: { type: 'string', enum: ['pending', 'in_progress', 'completed'] },
            },
            required: ['content', 'status'],
          },
        },
      },
      required: ['todos'],
    },
    effects: () => [],
    execute({ todos }, { agent }) {
      agent.session.append('todo/write', { todos: todos.map(({ content, status }) => ({ content, status })) })
      return `${todos.filter(({ status }) => status === 'completed').length} of ${todos.length} done.`
    },
  })
}
