import { defineConfig } from '@playwright/test'
import { findBrowser, testsLackingBash, virtualDisplay } from './e2e/launch/machine.ts'

process.env.BRIDLE_TEST_BROWSER ??= findBrowser() ?? ''

/** What works otherwise in a browser: the connection, frames, files and keys. Electron runs the rest as well. */
const BROWSER_CORE = /@browser|\b(approvals|first-task|misbehaving-cards|reading|terminal|workbench)\.spec/

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  testIgnore: testsLackingBash(),
  timeout: 90_000,
  expect: { timeout: 15_000 },
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    // Without Xvfb, Electron's windows share one display.
    { name: 'electron', workers: virtualDisplay().length > 0 ? 2 : 1, grepInvert: /@browser/ },
    {
      name: 'browser',
      grepInvert: /@desktop/,
      ...(process.env.BRIDLE_BROWSER_CORE && { grep: BROWSER_CORE }),
    },
  ],
})
