import { textOf } from '../messages.ts'
import { type Call, outcomeOf } from './calls.ts'
import { translate } from './labels.ts'

/** A call's output so far, or its result, as a person reads it: the model got the English of a failure. */
export function outputOf({ result, output = '' }: Partial<Pick<Call, 'result' | 'output'>>): string {
  const text = result ? textOf(result.content) : output
  if (!result || outcomeOf(result) === 'done') return text
  // What Bridle says of a command follows its output, in brackets on the last line.
  return (result.isError ? translate(text) : text).replace(/(?<=(?:^|\n)\[).+(?=\]$)/, (status) => translate(status))
}
