// `npm run package`
require('./prepare.cjs').buildAndRun('src-main/package/make.ts', ...process.argv.slice(2))
