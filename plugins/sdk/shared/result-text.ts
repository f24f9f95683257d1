import { textOf } from '../messages.ts'
import { type CallResult, outcomeOf } from './calls.ts'
import { translate } from './labels.ts'

/** A call's result as a person reads it: the model got the English of a failure. */
export function resultText(result: CallResult | undefined): string {
  const text = textOf(result?.content ?? [])
  if (!result || outcomeOf(result) === 'done') return text
  // What Bridle says of a command follows its output, in brackets on the last line.
  return (result.isError ? translate(text) : text).replace(/(?<=(?:^|\n)\[).+(?=\]$)/, (status) => translate(status))
}
