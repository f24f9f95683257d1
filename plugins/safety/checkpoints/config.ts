import { z } from 'zod'

export const Config = z
  .object({
    maxFileMiB: z
      .number()
      .positive()
      .max(256)
      .default(16)
      .meta({ title: 'Largest file that is covered, in MiB', zh: '可撤销的最大文件（MiB）' }),
    maxFiles: z
      .int()
      .positive()
      .default(50_000)
      .meta({ title: 'Most files in a workspace whose commands are covered', zh: '可撤销命令改动的工作区最多文件数' }),
    maxWorkspaceMiB: z
      .number()
      .positive()
      .default(1024)
      .meta({ title: 'Largest workspace whose commands are covered, in MiB', zh: '可撤销命令改动的最大工作区（MiB）' }),
    maxHistoryMiB: z
      .number()
      .positive()
      .default(8192)
      .meta({ title: 'Largest Git history that is covered, in MiB', zh: '可撤销的最大 Git 历史（MiB）' }),
    maxAgeDays: z.number().positive().default(30).meta({ title: 'Days to keep a checkpoint', zh: '检查点保留天数' }),
    maxTurns: z
      .int()
      .positive()
      .default(200)
      .meta({ title: 'Turns to keep for each workspace', zh: '每个工作区保留的轮数' }),
  })
  .meta({ title: 'Undo', zh: '撤销' })

export type Config = z.infer<typeof Config>
