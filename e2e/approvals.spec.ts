import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { approval, composer, send } from './support/window.ts'

const call = (name: string, args: object) => ({ calls: [{ name, args }] })
const write = (file_path: string) => call('write', { file_path, content: 'hi\n' })

test('approvals leave the keyboard alone, and their rules last until they are removed', async ({ launch }) => {
  const { page, model, cwd } = await launch()
  const card = approval(page)
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const question = { question: 'Round how?', options: [{ label: 'To cents' }, { label: 'Not at all' }] }
  model.script(
    write('denied.txt'),
    write('one.txt'),
    write('two.txt'),
    call('bash', { command: 'touch made' }),
    call('bash', { command: 'touch made' }),
    call('ask_user_question', { questions: [question] }),
    call('todo_write', { todos: [{ content: 'Round the total', status: 'in_progress' }] }),
    'Done.',
  )

  await test.step('a click on a card that has only just appeared does nothing', async () => {
    await composer(page).waitFor()
    await page.evaluate(() => {
      const observer = new MutationObserver(() => {
        const allow = document.querySelector<HTMLElement>('[role=alertdialog] button')
        allow?.click()
        if (allow) observer.disconnect()
      })
      observer.observe(document.body, { childList: true, subtree: true })
    })
    await send(page, 'Go')
    await expect(button('Allow once')).toBeEnabled()
    await expect(card).toContainText('denied.txt')
  })

  await test.step('typing goes on in the composer', async () => {
    await page.keyboard.type('y a ')
    await expect(composer(page)).toHaveValue('y a ')
    await composer(page).clear()
  })

  await test.step('the status bar leads back to the card, and a denial carries a word', async () => {
    await page.getByRole('button', { name: 'New session' }).first().click()
    await expect(page.getByRole('listitem').getByLabel('Waiting for you')).toBeVisible()
    await button('1 session waits for you').click()
    await expect(button('Deny')).toBeEnabled()
    await card.getByRole('textbox').fill('Use one.txt')
    await card.getByRole('textbox').press('Enter')
    await expect(card).toContainText(join(cwd, 'one.txt'))
    expect(model.requests.at(-1)!.raw).toContain('Use one.txt')
    expect(existsSync(join(cwd, 'denied.txt'))).toBe(false)
  })

  await test.step('saved rules answer the next calls, and a question is answered', async () => {
    await button('Allow for this session').click()
    await expect(card).toContainText('touch made')
    expect(readFileSync(join(cwd, 'two.txt'), 'utf8')).toBe('hi\n')
    await button('Always in this workspace').click()
    await expect(page.getByRole('radio', { name: /To cents/ })).toBeVisible()
    await expect(composer(page)).toHaveAttribute('placeholder', /Shift\+Tab/)
    await composer(page).press('Shift+Tab')
    await page.keyboard.press('Space')
    await button('Answer').click()
    await expect(page.getByText('Done.')).toBeVisible()
    await expect(page.getByRole('region', { name: 'Plan' })).toContainText('Round the total')
    expect(model.requests.at(-1)!.raw).toContain('A: To cents')
  })

  await test.step('the settings list the rules and remove them', async () => {
    await button('Settings').click()
    await page.getByText('Permissions', { exact: true }).click()
    for (const left of [2, 1]) {
      await expect(button('Remove rule')).toHaveCount(left)
      await button('Remove rule').first().click()
    }
    await expect(page.getByText('No saved rules')).toBeVisible()
  })
})
