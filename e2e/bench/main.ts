// `npm run bench`
import { cpus, totalmem } from 'node:os'
import { measureCheckpoints } from './checkpoints.ts'
import { measureCommands } from './commands.ts'
import { toRow } from './figures.ts'
import { measureRun } from './run.ts'

const memory = Math.round(totalmem() / 2 ** 30)
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${memory} GiB, ${process.platform}, Node ${process.versions.node}\n`,
)
console.log('| Measure | Median | Range | Target |\n|---|---|---|---|')
for (const measure of [measureRun, measureCheckpoints, measureCommands])
  for (const figure of await measure()) console.log(toRow(figure))
