import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { reachResident } from '#sdk/node/resident'
import { channelOf } from '#sdk/node/sockets'
import { createRpcClient } from '#sdk/shared/rpc-client'
import { expect, test } from './support/app.ts'
import { calling, FOREVER } from './support/script.ts'
import { approval, composer, inspectThemes, send, shoot } from './support/window.ts'

const files = {
  'sum.cjs': 'module.exports = (a, b) => a - b\n',
  'sum.test.cjs': "require('node:assert').equal(require('./sum.cjs')(1, 2), 3)\n",
}

test('an agent that claims too early is sent back by the check, survives a kill and finishes @desktop', async ({
  launch,
}) => {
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
  await expect(log).toContainText('Files that the check depends on were changed: more.test.cjs')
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

test('the overview shows the work of every folder, and takes an approval', async ({ launch }) => {
  const app = await launch()
  const { page, model, home, cwd } = app
  const other = join(cwd, '../另一个项目')
  mkdirSync(other)
  await page.getByRole('button', { name: 'Overview' }).click()
  await expect(page.getByText('Nothing is under way')).toBeVisible()

  const socket = (await reachResident(home))!
  const device = createRpcClient()
  device.attach(channelOf(socket))
  async function start(folder, text, reply) {
    const count = model.requests.length
    model.script(reply)
    const { id: sessionId } = await device.call('sessions.create', { cwd: folder })
    await device.call('agent.send', { sessionId, id: 'first', text, delivery: 'followup' })
    await expect.poll(() => model.requests.length).toBe(count + 1)
  }
  await start(cwd, 'Quick one', 'Done.')
  await start(cwd, 'Slow one', { text: 'Thinking', hold: FOREVER })
  await start(other, '写个文件', calling('write', { file_path: 'a.txt', content: '好' }))
  socket.close()

  const group = (name) => page.getByRole('region', { name, exact: true })
  await expect(group('Not yet read')).toContainText('Quick one')
  await expect(group('Working')).toContainText('Slow one')
  await expect(group('Waiting for you')).toContainText('另一个项目')
  await inspectThemes(app, 'overview')
  model.script('写好了。')
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(group('Not yet read')).toContainText('写个文件')
  expect(readFileSync(join(other, 'a.txt'), 'utf8')).toBe('好')

  await page.getByRole('button', { name: 'Mark all as read' }).click()
  await expect(group('Not yet read')).toBeHidden()
  await group('Working').getByRole('button', { name: 'Open' }).click()
  await expect(page.getByRole('log')).toContainText('Thinking')
  await page.getByRole('button', { name: 'Stop' }).click()
})
