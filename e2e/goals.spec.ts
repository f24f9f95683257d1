import { expect, test } from './support/app.ts'
import { calling, FOREVER } from './support/script.ts'
import { composer, inspectThemes, send, shoot } from './support/window.ts'

const files = {
  'sum.cjs': 'module.exports = (a, b) => a - b\n',
  'sum.test.cjs': "require('node:assert').equal(require('./sum.cjs')(1, 2), 3)\n",
}

test('an agent that claims too early is sent back by the check, survives a kill and finishes', async ({ launch }) => {
  const app = await launch({ files, settings: { mode: 'auto' } })
  const { page, model } = app
  const log = page.getByRole('log')
  const goal = page.getByRole('region', { name: 'Goal' })
  model.script(
    'It all works.',
    { text: 'Let me look', hold: FOREVER },
    calling('read', { file_path: 'sum.cjs' }),
    calling('edit', { file_path: 'sum.cjs', old_string: 'a - b', new_string: 'a + b' }),
    calling('write', { file_path: 'more.test.cjs', content: '' }),
    'Fixed.',
  )
  await composer(page).pressSequentially('/goal Make the sum right --until node sum.test.cjs\n')
  await expect(log).toContainText('Round 1: the check failed.')
  await expect(log).toContainText('Let me look')
  await goal.getByText('round 2 of 20').click()
  await goal.getByText('Round 1: the check failed.').click()
  await expect(goal).toContainText('AssertionError')
  await inspectThemes(app, 'goal')

  await app.killKernel()
  await expect(log).toContainText('The goal is reached')
  await expect(log).toContainText('The check rests on files that were changed: more.test.cjs')
  await expect(goal).toBeHidden()
  expect(model.requests.at(-1).raw).toContain('The user has set a goal: Make the sum right')
  await shoot(app, 'goal-reached')
})

test('a hopeless goal ends by itself, and another is dropped, in Chinese', async ({ launch }) => {
  const app = await launch({ files, settings: { mode: 'auto', language: 'zh' } })
  const { page, model } = app
  model.script('好了。', '真的好了。', '已经完成。', { text: '我再看看', hold: FOREVER })
  await send(page, '/goal 修好求和 --until node sum.test.cjs')
  await expect(page.getByRole('log')).toContainText('最近几轮没有进展')
  expect(model.requests).toHaveLength(3)

  await send(page, '/goal 再试一次')
  await page.getByText('第 1 轮，共 20 轮').click()
  await shoot(app, 'goal-hopeless')
  await page.getByRole('button', { name: '放弃目标' }).click()
  await expect(page.getByRole('log')).toContainText('已放弃目标')
})
