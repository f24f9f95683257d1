import { type Context, Service } from '@deepseek-ai/cordis'

/**
 * A service that reaches no other through `this.ctx`, which is simply its caller's context. Cordis then need not
 * derive a context for each call, which is most of the cost of one.
 */
export class PlainService extends Service {
  constructor(ctx: Context, name: string) {
    super(ctx, name)
    Object.assign(this, { [Service.tracker]: { property: 'ctx', noShadow: true } })
  }
}
