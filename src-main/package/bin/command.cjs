// The packaged `bridle` command, on the app's own binary. Node mode is for this process, and none that it starts.
delete process.env.ELECTRON_RUN_AS_NODE
require('../out/main/cli.cjs')
