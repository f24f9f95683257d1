import { defineConfig } from 'vitest/config'
import { shippedProfiles } from './src-main/kernel/build-profiles.ts'
import { bundledScripts } from './src-main/kernel/build-scripts.ts'

export default defineConfig({
  plugins: [bundledScripts, shippedProfiles],
  test: {
    include: ['{plugins,src-main,src-renderer,e2e}/**/*.test.{ts,tsx}'],
    testTimeout: 30_000,
    maxWorkers: 2,
    expect: { requireAssertions: true, poll: { timeout: 10_000, interval: 20 } },
  },
})
