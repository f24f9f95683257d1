import { defineConfig } from '@playwright/test'
import { findBrowser } from './e2e/launch/machine.ts'

process.env.BRIDLE_TEST_BROWSER ??= findBrowser() ?? ''

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    { name: 'electron', grepInvert: /@browser/ },
    { name: 'browser', grepInvert: /@desktop/ },
  ],
})
