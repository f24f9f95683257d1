// `npm run test:package`
require('../../src-main/launch/prepare.cjs').buildAndRun('e2e/package/run.ts', ...process.argv.slice(2))
