import type { Language } from '#sdk/shared/labels'
import type { Words } from './messages.ts'
import { isWhite } from './page-pieces.ts'

/** The page cannot load the catalogue, so it comes with its words in each language. */
declare const WORDS: Record<Language, Words>

export const words = WORDS[document.documentElement.lang.startsWith('zh') ? 'zh' : 'en']

export function nameOf(letter: string): string {
  return words[isWhite(letter) ? 'white' : 'black'] + words[letter.toLowerCase() as keyof Words]
}
