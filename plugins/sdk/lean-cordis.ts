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

const V8Error = Error as { stackTraceLimit?: number }
const STACK_FRAMES = V8Error.stackTraceLimit

/** Cordis makes an Error at each use of a context, in case that fails, and loading the plugins has thousands of uses. */
export async function withoutStacks<Result>(load: () => Promise<Result>): Promise<Result> {
  V8Error.stackTraceLimit = 0
  try {
    return await load()
  } finally {
    V8Error.stackTraceLimit = STACK_FRAMES
  }
}
