// `npm start`
const { build, install } = require('./prepare.cjs')

install()
build()
require('./bridle.cjs')
