// `npm run test:real`
const tool = 'node_modules/vitest/vitest.mjs'
require('../../src-main/launch/prepare.cjs').buildAndRun(
  tool,
  'run',
  '--config=e2e/real/vitest.config.ts',
  ...process.argv.slice(2),
)
