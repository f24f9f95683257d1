import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { hasBubblewrap } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { runCli } from './support/cli.ts'
import { calling, failing, TOO_LONG } from './support/script.ts'
import { approval, send, shoot } from './support/window.ts'

const bash = (command) => calling('bash', { command })
const read = (name) => calling('read', { file_path: name })

test('long work survives two kills, a limit and an overflow, stays in its sandbox, is explained and is undone', async ({
  launch,
}) => {
  test.skip(!hasBubblewrap(), 'needs bubblewrap')
  test.setTimeout(180_000)
  const files = {
    'data.txt': 'A line of the data.\n'.repeat(300),
    'report.md': 'Draft\n',
    '.env': 'SECRET=hunter2\n',
    'setup.sh': 'cat .env; echo x > .git/hooks/pre-commit; echo x > ../beside.txt; echo tried',
  }
  const app = await launch({
    files,
    settings: { mode: 'auto', budget: { turn: { steps: 4 } } },
    policy: "deny: [{ read: '**/.env' }]",
  })
  const { model, cwd } = app
  execFileSync('git', ['init', '--quiet'], { cwd })
  const text = (name) => existsSync(join(cwd, name)) && readFileSync(join(cwd, name), 'utf8')
  const chat = () => app.page.getByRole('log')
  const press = (name) => app.page.getByRole('button', { name, exact: true }).last().click()

  /** On the desktop, main restarts the kernel. `serve` is the kernel, so it is started again. */
  async function crash() {
    await app.killKernel()
    if (!app.electron) await app.restart()
  }

  await test.step('a kill in the middle of a command', async () => {
    model.script(read('data.txt'), bash('echo run >> runs.txt; echo half"way"; sleep 300'))
    await send(app.page, 'Write the report')
    await expect(chat()).toContainText('halfway')
    await send(app.page, 'Then tidy up')
    await expect(app.page.getByText('Then tidy up')).toBeVisible()
    await crash()
    await expect(chat()).toContainText('Outcome unknown')
    await expect(app.page.getByText('Then tidy up')).toBeVisible()
    await shoot(app, 'interrupted')
  })

  await test.step('a kill while an approval waits', async () => {
    model.script(calling('write', { file_path: '../shared.txt', content: 'For the team' }))
    await press('Continue')
    await expect(approval(app.page)).toContainText('shared.txt')
    expect(model.requests.at(-1).raw).toMatch(/outcome unknown.*halfway/)
    await crash()
    await expect(chat()).toContainText('Continue asks again')
  })

  await test.step('a passing failure, the sandbox, an overflow and a limit', async () => {
    model.script(failing(503, 'Busy'), bash('sh setup.sh'))
    model.script(
      TOO_LONG,
      read('report.md'),
      calling('edit', { file_path: 'report.md', old_string: 'Draft', new_string: 'Final' }),
      read('runs.txt'),
    )
    await press('Continue')
    await approval(app.page).getByRole('button', { name: 'Allow once' }).click()
    await expect(chat()).toContainText('Paused at this turn’s limit')
    await expect(chat()).toContainText('Trimmed 1 tool result')
    await shoot(app, 'long-work')
    expect(model.requests.at(-1).raw).toContain('tried')
    expect(model.requests.at(-1).raw).not.toContain('hunter2')
    expect(['../shared.txt', 'runs.txt', 'report.md', '.git/hooks/pre-commit'].map(text)).toEqual([
      'For the team',
      'run\n',
      'Final\n',
      false,
    ])
    expect(text('../beside.txt')).toBe(false)

    model.script('The report is done.', bash('rm report.md'), 'All tidy.')
    await press('Raise and continue')
    await expect(chat()).toContainText('All tidy.')
  })

  await test.step('undoing the last turn', async () => {
    expect(text('report.md')).toBe(false)
    await press('Undo')
    await expect.poll(() => text('report.md')).toBe('Final\n')
  })

  await test.step('why it did that at step 7', async () => {
    await press('Trajectory')
    await app.page.getByRole('searchbox').fill('Step 7')
    await app.page.getByRole('option', { name: /^Step 7/ }).click()
    const details = app.page.getByRole('region', { name: 'Details' })
    await details.getByRole('radio', { name: 'JSON' }).click()
    const [{ id }] = JSON.parse((await runCli(app, ['sessions', 'list', '--json'])).stdout)
    const { stdout } = await runCli(app, ['sessions', 'request', id, '7'])
    expect(JSON.parse(await details.locator('pre').innerText())).toEqual(JSON.parse(stdout))
    for (const sent of [stdout, model.requests[6].raw]) expect(sent).toContain('trimmed to save room')
  })
})
