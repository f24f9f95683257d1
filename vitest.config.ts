import { defineConfig } from 'vitest/config'
import { bundledScripts } from './src-main/kernel/build-scripts.ts'

export default defineConfig({
  plugins: [bundledScripts],
  test: {
    include: ['{plugins,src-main,src-renderer,e2e}/**/*.test.{ts,tsx}'],
    testTimeout: 30_000,
    maxWorkers: 2,
    expect: { requireAssertions: true, poll: { timeout: 10_000, interval: 20 } },
  },
})
