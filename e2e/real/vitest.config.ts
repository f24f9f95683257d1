import { defineConfig } from 'vitest/config'
import usual from '../../vitest.config.ts'

export default defineConfig({
  plugins: usual.plugins,
  test: {
    server: usual.test?.server,
    include: ['e2e/real/*.real.ts'],
    testTimeout: 900_000,
    hookTimeout: 120_000,
    reporters: 'verbose',
    expect: usual.test?.expect,
  },
})
