import { z } from 'zod'

export const Config = z
  .strictObject({
    maxSeconds: z
      .number()
      .positive()
      .max(3600)
      .default(30)
      .meta({ title: 'Seconds for a program, apart from its calls', zh: '程序自身可用的秒数（不含工具调用）' }),
    maxCalls: z
      .int()
      .positive()
      .max(10_000)
      .default(500)
      .meta({ title: 'Tool calls in a program', zh: '每个程序的工具调用次数' }),
    memoryMb: z
      .int()
      .min(32)
      .max(1024)
      .default(128)
      .meta({ title: 'Memory for a program (MB)', zh: '每个程序的内存（MB）' }),
  })
  .meta({ title: 'Code mode', zh: '代码模式' })

export type Config = z.infer<typeof Config>
