import { inEnglish, translate } from '#sdk/shared/labels'

/** Text from a model or a file must not be able to steer the terminal. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replaceAll(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  })
}

/** A line of the result. Into a pipe it goes exactly as it is. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? printable(text) : text}\n`)
}

/** A message on stdout. A program that reads it gets the English. */
export function forStdout(message: string): string {
  return labelsForStdout(() => translate(message))
}

/** The same for text that is made of labels. */
export function labelsForStdout<Text>(word: () => Text): Text {
  return process.stdout.isTTY ? word() : inEnglish(word)
}

/** A message of progress or trouble, in the user's language. */
export function note(message: string): void {
  noteVerbatim(translate(message))
}

/** For what may hold a model's words, a command or a file. */
export function noteVerbatim(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}

export function onStopSignal(stop: () => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop)
}
