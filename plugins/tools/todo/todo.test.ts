import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

test('the latest valid list is the plan, in any mode and after a restart', async () => {
  const k = await startKernel()
  const agent = await k.agent({ mode: 'read-only' })
  const todos = [
    { content: '修复', status: 'completed' },
    { content: 'Test', status: 'in_progress' },
  ]
  await k.call(agent, 'todo_write', { todos: todos.slice(1) })
  await k.call(agent, 'todo_write', { todos })
  expect((await k.call(agent, 'todo_write', { todos: [{ content: 'x', status: 'later' }] })).isError).toBe(true)

  await k.stop()
  const { ctx } = await k.another()
  expect(ctx.sessionProjections.stateOf(ctx.sessions.open(agent.id), 'todos')).toEqual(todos)
})
