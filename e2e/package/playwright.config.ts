import { defineConfig } from '@playwright/test'
import { findBrowser } from '../launch/machine.ts'

process.env.BRIDLE_TEST_BROWSER ??= findBrowser() ?? ''

export default defineConfig({
  testMatch: '*.check.ts',
  outputDir: '../../test-results/package',
  timeout: 600_000,
  expect: { timeout: 20_000 },
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
})
