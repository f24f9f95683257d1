import type { Divergence } from '#sdk'
import { translate } from './labels.ts'

/** A unified diff with its notes, the lines that start with a backslash, in the user's language. */
export function translateNotes(patch: string): string {
  return patch.replaceAll(/(?<=(?:^|\n)\\ ).+/g, (note) => translate(note))
}

/** Results of a call are compared as the model read them. The endings of a turn are Bridle's own messages. */
export function patchOfDivergence({ patch, call }: Pick<Divergence, 'patch' | 'call'>): string {
  return translateNotes(call ? patch : patch.replaceAll(/(?<=\n[-+ ]).+/g, (ending) => translate(ending)))
}
