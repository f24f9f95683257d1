// Chromium prints a canvas as text and lines only if all of it is drawn in the `beforeprint` event, at one go. The
// library draws over time, so its calls are noted and made again then.

type Context = CanvasRenderingContext2D
type Members = Record<string | symbol, unknown>

const QUERY = /^(measure|get|create|is)/

// The library closes a picture once it has drawn it, and it is needed again. The garbage collector frees it.
ImageBitmap.prototype.close = () => undefined

/** A canvas may be drawn over before the replay. */
function asItIsNow(argument: unknown): unknown {
  if (!(argument instanceof HTMLCanvasElement || argument instanceof OffscreenCanvas)) return argument
  const copy = new OffscreenCanvas(argument.width, argument.height)
  copy.getContext('2d')!.drawImage(argument, 0, 0)
  return copy
}

export async function record(
  draw: (canvas: HTMLCanvasElement) => Promise<void>,
): Promise<{ canvas: HTMLCanvasElement; replay(this: void): void }> {
  const calls: ((context: Members) => void)[] = []
  const draft = document.createElement('canvas')
  const noting = new Proxy(draft.getContext('2d') as unknown as Members, {
    get(context, name) {
      const member = context[name]
      if (typeof member !== 'function') return member
      return (...args: unknown[]): unknown => {
        const result: unknown = member.apply(context, args)
        if (QUERY.test(String(name))) return result
        const kept = args.map(asItIsNow)
        calls.push((other) => member.apply(other, kept))
        return result
      }
    },
    set(context, name, value) {
      calls.push((other) => (other[name] = value))
      return Reflect.set(context, name, value)
    },
  })
  await draw(Object.assign(draft, { getContext: () => noting }))
  const canvas = Object.assign(document.createElement('canvas'), { width: draft.width, height: draft.height })
  draft.width = 0

  function replay(): void {
    const context: Context = canvas.getContext('2d')!
    context.reset()
    context.clearRect(0, 0, canvas.width, canvas.height)
    for (const call of calls) call(context as unknown as Members)
  }
  return { canvas, replay }
}
