import { expect, test } from './support/app.ts'
import { GIT_ENV, shellIn, WITH_REMOTE } from './support/git.ts'
import { calling } from './support/script.ts'
import { command, composer, editorOf, inspectThemes, openFile, send, shoot } from './support/window.ts'

const button = (within, name) => within.getByRole('button', { name, exact: true })
const CART = ['tax', 'a', 'b', 'c', 'd', 'fee', 'e', 'f', 'g', 'h', 'note']
  .map((name) => `const ${name} = 0\n`)
  .join('')

test('a task in a worktree is reviewed, merged back through a conflict, and pushed', async ({ launch }) => {
  const files = { 'cart.js': CART, '.gitignore': '.env\n', '.env': 'SHOP=corner\n' }
  const app = await launch({ files, settings: { mode: 'full' }, env: GIT_ENV })
  const { page, model, cwd } = app
  const { keyboard } = page
  const [sidebar, dialog] = [page.getByRole('complementary'), page.getByRole('dialog')]
  const message = sidebar.getByRole('textbox', { name: 'Commit message' })
  const sh = shellIn(cwd)
  const inWorktree = shellIn(`${cwd}.worktrees/tax`)
  sh(`${WITH_REMOTE}; git config merge.conflictStyle diff3`)
  await expect(composer(page)).toBeFocused()

  await test.step('the worktree starts with an ignored file and a command', async () => {
    await command(page, 'New session in its own worktree')
    await dialog.getByRole('checkbox', { name: '.env' }).click()
    await dialog.getByRole('textbox', { name: 'Set-up command' }).fill('cat .env')
    await dialog.getByRole('textbox', { name: 'Branch name' }).fill('tax')
    await shoot(app, 'ship-worktree')
    await keyboard.press('Enter')
    await expect(button(page, 'Git branch: tax')).toBeVisible()
    const banner = page.getByRole('status').filter({ hasText: 'The worktree is set up.' })
    await button(banner, 'Show output').click()
    await expect(banner).toContainText('SHOP=corner')
    await shoot(app, 'ship-set-up')
    await button(banner, 'Dismiss').click()
  })

  await test.step('the agent’s edit is merged with unsaved text', async () => {
    await openFile(page, 'cart.js:11')
    await expect(editorOf(page, 'cart.js')).toBeFocused()
    await keyboard.type('export ')
    model.script(calling('bash', { command: `perl -pi -e 's/(tax|fee) = 0/$1 = 20/' cart.js` }), 'Both are 20.')
    await send(page, 'Raise the tax and the fee')
    await expect(page.getByRole('log')).toContainText('Both are 20.')
    await expect(page.locator('.view-lines')).toContainText('fee = 20')
    await editorOf(page, 'cart.js').press('ControlOrMeta+S')
    await expect.poll(() => inWorktree('cat cart.js')).toMatch(/tax = 20.*export const note/s)
  })

  await test.step('a comment on the diff goes to the agent, with its place', async () => {
    await keyboard.press('ControlOrMeta+Shift+G')
    await button(sidebar, 'cart.js').click()
    const diff = page.getByRole('region', { name: 'Diff of cart.js' })
    await diff.locator('.view-line', { hasText: 'tax = 20' }).hover()
    await button(diff, 'Comment on line 1').click()
    await keyboard.type('Make it 19\n')
    model.script(calling('bash', { command: `perl -pi -e 's/tax = 20/tax = 19/' cart.js` }), 'It is 19.')
    await button(diff, 'Send 1 comment').click()
    await expect(page.getByRole('log')).toContainText('It is 19.')
    expect(model.requests.at(-1).raw).toContain(String.raw`1. cart.js:1\n> const tax = 20\nMake it 19`)
    await expect(diff).toContainText('tax = 19')
  })

  await test.step('the model drafts the message, and typed text can come back', async () => {
    await button(sidebar, 'Stage all').click()
    await expect(sidebar).toContainText('Staged (1)')
    await message.fill('wip')
    model.script('Raise the tax', 'Raise the tax and the fee')
    await button(sidebar, 'Draft a message with the model').click()
    await expect(message).toHaveValue('Raise the tax')
    await shoot(app, 'ship-draft')
    await button(sidebar, 'Restore my message').click()
    await expect(message).toHaveValue('wip')
    await button(sidebar, 'Draft a message with the model').click()
    await expect(message).toHaveValue('Raise the tax and the fee')
    await button(sidebar, 'Commit').click()
    await expect(sidebar).toContainText('Nothing to commit')
  })

  await test.step('merging back meets two conflicts, for the mouse and the keyboard', async () => {
    sh(`perl -pi -e 's/(tax|fee) = 0/$1 = 5/' cart.js; save 'Charge a little'`)
    await button(sidebar, 'Merge this worktree back').click()
    await expect(dialog).toContainText('It has 1 commit that main lacks.')
    await button(dialog, 'Merge').click()
    await expect(sidebar).toContainText('Conflicts (1)')
    await expect(button(sidebar, 'Commit')).toBeDisabled()
    await expect(button(sidebar, 'Continue')).toBeDisabled()
    await button(sidebar, 'cart.js').click()
    const first = page.getByRole('group', { name: 'Conflict 1 of 2' })
    await expect(first).toBeInViewport()
    await inspectThemes(app, 'ship-conflict')
    await button(first, 'Take theirs').click()
    await expect(page.getByRole('region', { name: 'Conflicts' })).toContainText('Conflict 1 of 1')
    await keyboard.press('ControlOrMeta+1')
    await expect(button(page, 'Mark resolved')).toBeFocused()
    await keyboard.press('ControlOrMeta+4')
    await expect(sidebar).toContainText('No conflicts are left.')
    await expect(message).toHaveValue("Merge branch 'tax'")
    await button(sidebar, 'Continue').click()
    await expect(sidebar).toContainText('Nothing to commit')
  })

  await test.step('the push reaches the remote, and the history shows it', async () => {
    await button(sidebar, 'Push 3').click()
    await expect(sidebar).toContainText('Pushed to origin/main.')
    const shipped = CART.replace('tax = 0', 'tax = 19').replace('fee = 0', 'fee = 5').replace('const note', 'export $&')
    expect(`${sh('git -C ../remote.git show main:cart.js')}\n`).toBe(shipped)
    await sidebar.getByRole('radio', { name: 'History' }).click()
    await sidebar.getByRole('button', { name: /^Raise the tax and the fee/ }).click()
    await expect(page.getByRole('region', { name: 'Diff of cart.js' })).toContainText('export')
    await inspectThemes(app, 'ship-history')
  })
})

test('a reworded cherry-pick, on a branch made from main, goes to a fork for its pull request', async ({ launch }) => {
  const app = await launch({ files: { 'cart.js': CART }, env: { ...GIT_ENV, GIT_ALLOW_PROTOCOL: 'file' } })
  const { page } = app
  const [sidebar, dialog] = [page.getByRole('complementary'), page.getByRole('dialog')]
  const sh = shellIn(app.cwd)
  sh(`${WITH_REMOTE}; git clone -q --bare . ../fork.git; git remote add fork https://gitee.com/lin/shop.git
    git remote set-url origin https://gitee.com/acme/shop.git; git config url.$PWD/../remote.git.insteadOf https://gitee.com/acme/shop.git
    git config url.$PWD/../fork.git.insteadOf https://gitee.com/lin/shop.git
    echo 1 > cart.js; save One; git switch -qc tax origin/main; echo 2 > cart.js; save Two
    git cherry-pick main >/dev/null || true; echo 3 > cart.js; git add cart.js`)
  await expect(composer(page)).toBeFocused()
  await page.keyboard.press('ControlOrMeta+Shift+G')
  const message = sidebar.getByRole('textbox', { name: 'Commit message' })
  await expect(message).toHaveValue('One')
  await message.fill('Three')
  await button(sidebar, 'Continue').click()
  await expect(sidebar).toContainText('Finished.')

  await command(page, 'Git: Create pull request')
  await button(dialog, 'Push').click()
  await dialog.getByRole('radio', { name: 'fork' }).click()
  await page.keyboard.press('Enter')
  await expect(button(dialog, 'Continue in the browser')).toHaveAttribute(
    'title',
    'https://gitee.com/lin/shop/compare/main...tax',
  )
  expect(sh('git -C ../fork.git log --format=%s tax; git -C ../remote.git log --format=%s --all')).toBe(
    'Three\nTwo\nStart\nStart',
  )

  await page.keyboard.press('Escape')
  await command(page, 'Git: Switch branch')
  await expect(sidebar.getByRole('textbox', { name: 'Find a branch' })).toBeFocused()
  await page.keyboard.type('main')
  await expect(sidebar).toContainText('Local (1)')
  await page.keyboard.press('Enter')
  await expect(button(page, /^Git branch: main/)).toBeVisible()
})

test('a remote whose address was mistyped is corrected from the Git view', async ({ launch }) => {
  const app = await launch({ files: { 'cart.js': CART }, env: GIT_ENV })
  const { page } = app
  const [sidebar, dialog] = [page.getByRole('complementary'), page.getByRole('dialog')]
  const sh = shellIn(app.cwd)
  sh('git init -qb main; save Start; git init -q --bare -b main ../remote.git')
  await expect(composer(page)).toBeFocused()
  await page.keyboard.press('ControlOrMeta+Shift+G')
  await button(sidebar, 'Publish').click()
  await dialog.getByLabel('Address').fill('../remot.git')
  await page.keyboard.press('Enter')
  await expect(sidebar).toContainText('remot.git')

  await command(page, 'Git: Change a remote’s address')
  await expect(dialog.getByLabel('Address')).toHaveValue('../remot.git')
  await expect(button(dialog, 'Save')).toBeDisabled()
  await dialog.getByLabel('Address').fill('../remote.git')
  await shoot(app, 'remote-address')
  await page.keyboard.press('Enter')
  await expect(sidebar).toContainText('Saved the address of origin.')
  await button(sidebar, 'Publish').click()
  await expect(sidebar).toContainText('Pushed to')
  expect(sh('git -C ../remote.git log --format=%s')).toBe('Start')
})
