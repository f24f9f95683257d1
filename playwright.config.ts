import { defineConfig } from '@playwright/test'
import { findBrowser } from './e2e/launch/machine.ts'

process.env.BRIDLE_TEST_BROWSER ??= findBrowser() ?? ''

/** What works otherwise in a browser: the connection, frames, files and keys. Electron runs the rest as well. */
const BROWSER_CORE = '{approvals,cards,chat,editor,first-task,misbehaving-cards,shell,terminal,workbench}.spec.ts'

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  // The two projects run side by side. Electron's windows share one display, so within a project one test runs at a time.
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    { name: 'electron', workers: 1, grepInvert: /@browser/ },
    {
      name: 'browser',
      workers: 1,
      grepInvert: /@desktop/,
      ...(process.env.BRIDLE_BROWSER_CORE && { testMatch: BROWSER_CORE }),
    },
  ],
})
