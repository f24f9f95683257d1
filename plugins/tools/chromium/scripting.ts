// Runs code in a page.
import type { Protocol } from 'devtools-protocol'
import { BridleError } from '#sdk'
import type { Target } from './devtools.ts'
import { textOfValue } from './in-page.ts'
import { describeException, describeValue } from './journal.ts'

const VALUE_CHARS = 100_000

type Outcome = Protocol.Runtime.EvaluateResponse
// oxlint-disable-next-line typescript/no-explicit-any -- Each function says what it is called on.
type PageFunction<Args extends unknown[], Result> = (this: any, ...args: Args) => Result

export function sourceOfCall<Args extends unknown[]>(code: PageFunction<Args, unknown>, ...args: Args): string {
  return `(${String(code)})(...${JSON.stringify(args)})`
}

/** With `isOurs`, the message of what was thrown is enough. */
export function resultOf({ result, exceptionDetails }: Outcome, isOurs = true): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result
  const whole = describeException(exceptionDetails)
  throw new BridleError('PAGE_THREW', isOurs ? whole.split('\n')[0]!.replace(/^Error: /, '') : whole)
}

export async function run<Args extends unknown[], Result>(
  target: Target,
  code: PageFunction<Args, Result>,
  ...args: Args
): Promise<Awaited<Result>> {
  const expression = sourceOfCall(code, ...args)
  const outcome = await target.send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true })
  return resultOf(outcome).value as Awaited<Result>
}

export async function runOn<Args extends unknown[], Result>(
  { target, objectId }: { target: Target; objectId: string },
  code: PageFunction<Args, Result>,
  ...args: Args
): Promise<Result> {
  const call = { objectId, functionDeclaration: String(code), arguments: args.map((value) => ({ value })) }
  return resultOf(await target.send('Runtime.callFunctionOn', { ...call, returnByValue: true })).value as Result
}

/** As in a console, `await` works and the last value counts. Models also write a function, or its body. */
export async function evaluate(target: Target, code: string): Promise<string> {
  const attempt = (expression: string): Promise<Outcome> =>
    target.send('Runtime.evaluate', { expression, replMode: true, awaitPromise: true })
  let outcome = await attempt(code)
  if (outcome.exceptionDetails?.exception?.description?.startsWith('SyntaxError: Illegal return'))
    outcome = await attempt(`await (async () => {${code}\n})()`)
  let value = resultOf(outcome, false)
  if (
    value.subtype === 'promise' ||
    (value.type === 'function' && /^\s*(async\s*)?(function\b|\(\)\s*=>)/.test(code))
  ) {
    const functionDeclaration = `function () { return typeof this === 'function' ? this() : this }`
    const call = { objectId: value.objectId, functionDeclaration, awaitPromise: true }
    value = resultOf(await target.send('Runtime.callFunctionOn', call), false)
  }
  const { type, objectId } = value
  return type === 'object' && objectId ? runOn({ target, objectId }, textOfValue, VALUE_CHARS) : describeValue(value)
}
