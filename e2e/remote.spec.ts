import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { expect, startDesktop, test } from './support/app.ts'
import { cardFrame } from './support/cards.ts'
import { startCli } from './support/cli.ts'
import { createScene } from './support/scene.ts'
import { calling } from './support/script.ts'
import { approval, command, composer, expectAccessible, inspectThemes, send, shoot } from './support/window.ts'

const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true, locale: 'en-US' }

/** Port forwarding, as `ssh -L` does it, with a plug to pull. */
async function startTunnel() {
  const sockets = new Set<Socket>()
  const tunnel = {
    target: 0,
    up: true,
    url: '',
    cut: () => ((tunnel.up = false), sockets.forEach((each) => each.destroy())),
  }
  const server = createServer((near) => {
    if (!tunnel.up) return void near.destroy()
    const far = connect(tunnel.target, '127.0.0.1')
    for (const each of [near, far]) sockets.add(each.on('error', () => {}).unref())
    near.pipe(far).pipe(near)
  }).unref()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return Object.assign(tunnel, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` })
}

test('the desktop and a phone share a running turn across a dropped connection @desktop', async ({
  launch,
  playwright,
}) => {
  const app = await launch({ settings: { remote: { port: 0 } } })
  const { page, model, cwd } = app
  const tunnel = await startTunnel()
  const browser = await playwright.chromium.launch({ executablePath: process.env.BRIDLE_TEST_BROWSER })
  const phone = await (await browser.newContext(PHONE)).newPage()
  const onPhone = { ...app, page: phone }

  await test.step('pairing', async () => {
    await page.getByRole('button', { name: 'Settings' }).click()
    await page.getByRole('button', { name: 'Devices' }).click()
    await expect(page.getByText('No port is open.')).toBeVisible()
    await page.getByRole('switch', { name: 'Let other devices in' }).click()
    await page.getByRole('radio', { name: /^Through a tunnel/ }).click()
    await page.getByLabel('Address of the tunnel').fill(tunnel.url)
    await page.getByRole('button', { name: 'Apply' }).click()
    await expect(page.locator('code', { hasText: tunnel.url })).toBeVisible()
    tunnel.target = Number(new URL(await page.locator('code').last().innerText()).port)
    await page.getByRole('button', { name: 'Pair a device' }).click()
    const code = await page.getByLabel('Pairing code').innerText()
    await expect(page.getByRole('img', { name: /^QR code/ })).toBeVisible()
    await shoot(app, 'pairing')

    await phone.goto(`${tunnel.url}/#pair=00`)
    await expect(phone.getByRole('alert')).toHaveText('That code is wrong, used or expired.')
    await shoot(onPhone, 'phone-pairing')
    await phone.getByLabel('Pairing code').fill(code)
    await phone.getByRole('button', { name: 'Pair' }).tap()
    await expect(page.getByText(/Chrome is paired/)).toBeVisible()
    await page.keyboard.press('Escape')
    await expect(page.getByText('Connected')).toBeVisible()
    await inspectThemes(app, 'devices')
  })

  await test.step('a turn goes on while the phone is away, and it catches up', async () => {
    const away = Promise.withResolvers<void>()
    model.script(
      calling('glob', { pattern: '*' }, { text: 'Before the drop.', hold: away.promise }),
      calling('write', { file_path: 'a.txt', content: 'A' }, { text: 'During the drop.' }),
      calling('card', { title: 'Choice', html: `<button onclick="card.send('Yes')">Go ahead</button>` }),
      'After the drop.',
      'You chose yes.',
    )
    await command(page, 'New session')
    await send(page, 'Work on it')
    await phone.getByRole('button', { name: 'Work on it' }).waitFor()
    await shoot(onPhone, 'phone-sessions')
    await phone.getByRole('button', { name: 'Work on it' }).tap()
    await expect(phone.getByText('Before the drop.')).toBeVisible()

    tunnel.cut()
    await expect(phone.getByText('Reconnecting…')).toBeVisible()
    away.resolve()
    await expect(approval(page)).toBeVisible()
    await expect(phone.getByText('During the drop.')).toBeHidden()
    tunnel.up = true
    await expect(approval(phone)).toBeVisible()
    await shoot(onPhone, 'phone-approval')
    await expectAccessible(phone)
    await approval(phone)
      .getByRole('button', { name: /^Allow once/ })
      .tap()
    await expect(approval(page)).toBeHidden()

    await cardFrame(phone, 'Choice').getByRole('button', { name: 'Go ahead' }).waitFor()
    await expect(phone.getByText('After the drop.')).toBeVisible()
    await cardFrame(phone, 'Choice').getByRole('button', { name: 'Go ahead' }).tap()
    for (const each of [page, phone])
      await expect(each.locator('[data-row=answer]').filter({ hasText: /\w/ })).toHaveText([
        'Before the drop.',
        'During the drop.',
        'After the drop.',
        'You chose yes.',
      ])
    expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('A')

    model.script('Got it.')
    await composer(phone).fill('From the phone')
    await phone.getByRole('button', { name: 'Send', exact: true }).tap()
    await expect(page.getByText('Got it.')).toBeVisible()
    expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width)
    await phone.emulateMedia({ colorScheme: 'dark' })
    await shoot(onPhone, 'phone-chat')
    await phone.getByRole('button', { name: 'Settings' }).tap()
    await shoot(onPhone, 'phone-settings')
  })

  await test.step('revoking', async () => {
    await page.getByRole('tab', { name: 'Settings' }).click()
    await page.getByRole('button', { name: 'Revoke' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click()
    await expect(phone.getByText('Pair this device')).toBeVisible()
  })
  await browser.close()
})

test('the app attaches to a resident `bridle serve`, and takes over when that ends @desktop', async () => {
  const scene = await createScene()
  const server = startCli(scene, ['serve'])
  await server.printed(/^http/)
  const resident = () => readFileSync(join(scene.home, 'resident.json'), 'utf8')
  const served = resident()
  const { page, quit } = await startDesktop(scene, scene.cwd)
  try {
    scene.model.script('From serve.', 'From the app.')
    await send(page, 'One')
    await expect(page.getByText('From serve.')).toBeVisible()
    expect(resident()).toBe(served)

    server.child.kill('SIGKILL')
    await expect.poll(resident).not.toBe(served)
    await send(page, 'Two')
    await expect(page.getByText('From the app.')).toBeVisible()
  } finally {
    server.child.kill()
    await quit()
    await scene.close()
  }
})
