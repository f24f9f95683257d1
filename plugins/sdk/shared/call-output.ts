import { textOf } from '../messages.ts'
import { type Call, outcomeOf } from './calls.ts'
import { translate } from './labels.ts'

/** A call's output so far, or its result, as a person reads it: the model got the English of a failure. */
export function outputOf({ result, output = '' }: Partial<Pick<Call, 'result' | 'output'>>): string {
  // What Bridle does before a command starts is told in brackets, on the first lines.
  if (!result) return output.replaceAll(/\[(.+)\]\n/gy, (_, note: string) => `[${translate(note)}]\n`)
  const text = textOf(result.content)
  if (outcomeOf(result) === 'done') return text
  // What Bridle says of a command follows its output, in brackets on the last line.
  return (result.isError ? translate(text) : text).replace(/(?<=(?:^|\n)\[).+(?=\]$)/, (status) => translate(status))
}
