// `npm test`
require('../../src-main/launch/prepare.cjs').buildAndRun('e2e/launch/run-suites.ts')
