import { defineConfig } from '@playwright/test'

export default defineConfig({
  testMatch: '*.pictures.ts',
  outputDir: '../../test-results/pictures',
  timeout: 180_000,
  expect: { timeout: 45_000 },
  workers: 1,
  reporter: 'list',
})
