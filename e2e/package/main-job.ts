// What every kind of install has to do.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium, expect } from '@playwright/test'
import { runCli, startCli } from '../support/cli.ts'
import { blankPng } from '../support/images.ts'
import { type Scene, writeFiles } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { approval, send } from '../support/window.ts'

export type Installed = Scene & { command: string[] }

/** A scripted reply that repeats the last tool's result. */
export const echo = ({ body }: { body: { messages: { content: unknown }[] } }): string =>
  `Saw ${JSON.stringify(body.messages.at(-1)!.content)}`

export async function expectRunWorks(bridle: Installed): Promise<void> {
  writeFiles(bridle.cwd, { 'tall.png': blankPng(900, 9000) })
  bridle.model.script(
    calling('read', { file_path: 'tall.png' }),
    calling('write', { file_path: 'sum.txt', content: 'forty\n' }),
    calling('bash', { command: 'echo $((6 * 7)) >> sum.txt' }),
    calling('grep', { pattern: '4\\d' }),
    echo,
  )
  const finished = await runCli(bridle, ['run', '--mode', 'full', 'Work out the sum'])
  expect(finished, finished.stderr).toMatchObject({ code: 0, stdout: expect.stringMatching(/sum\.txt.*42/) })
  expect(bridle.model.requests.at(-1)!.raw).toContain('to 200×2000 pixels')
}

export async function expectSelfTestPasses(bridle: Installed): Promise<void> {
  const { code, stdout } = await runCli(bridle, ['doctor', '--self-test'])
  expect(stdout).toContain('10 passed, 0 failed')
  expect(code).toBe(0)
}

export async function expectServeWorks(bridle: Installed): Promise<void> {
  const server = startCli(bridle, ['serve'])
  const browser = await chromium.launch({
    executablePath: process.env.BRIDLE_TEST_BROWSER,
    args: ['--disable-background-networking', '--disable-component-update'],
  })
  try {
    const page = await browser.newPage({ locale: 'en-US' })
    const link = (await server.printed(/^http\S+\n/)).trim()
    await page.goto(`${link}&${new URLSearchParams({ folder: bridle.cwd })}`)
    bridle.model.script(calling('write', { file_path: 'served.txt', content: '你好' }), 'Written.')
    await send(page, 'Write a greeting')
    await approval(page).getByRole('button', { name: 'Allow once' }).click()
    await expect(page.getByText('Written.')).toBeVisible()
    expect(readFileSync(join(bridle.cwd, 'served.txt'), 'utf8')).toBe('你好')
  } finally {
    await browser.close()
    server.child.kill()
    await server.finished
  }
}
