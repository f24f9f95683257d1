import Schema from '@deepseek-ai/schemastery'
import type { Context } from 'bridle'

export const Config = Schema.object({
  provider: Schema.string().default('deepseek').description('The provider of the first step'),
  model: Schema.string().default('deepseek-v4-pro').description('Its model'),
})

export function apply(ctx: Context, { provider, model }: ReturnType<typeof Config>): void {
  ctx.on('agent/request', async ({ step }, next) => {
    const route = await next()
    return step === 1 ? { ...route, provider, model } : route
  })
}
