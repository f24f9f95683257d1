// Every message is written once, in English, where it is used. Its Chinese is in locales/zh.json, under that English.
import { createTranslator, type Translator } from './translator.ts'

export type Language = 'en' | 'zh'

type MessageKey<Key> = Key extends `${infer Base}_${'one' | 'other'}` ? Base : Key
type Translate<Key> = (key: MessageKey<Key>, values?: Record<string, string | number>) => string

const ENGLISH = createTranslator({})

let chinese: Promise<Translator> | undefined
let wanted: Language = 'en'
let current = { language: 'en' as Language, translator: ENGLISH }

/** For the kernel, which has no language of its own: what it logs and what the model reads is English. */
export async function translatorFor(language: Language): Promise<Translator> {
  if (language === 'en') return ENGLISH
  chinese ??= Promise.all([import('#locales/zh.json'), import('#locales/zh-other.json')]).then(([own, other]) =>
    createTranslator({ ...other.default, ...own.default }),
  )
  return chinese
}

/**
 * A plugin's labels. `{{name}}` is filled from the values. A plural is the pair `key_one` and `key_other`, chosen by
 * `count`; Chinese has only `key_other`. Call the result while drawing, so that it follows the language.
 */
export function defineMessages<Key extends string>(
  messages: Record<Key, string>,
): Translate<Key> & { in(language: Language): Promise<Record<Key, string>> } {
  const english: Partial<Record<string, string>> = messages
  const t: Translate<Key> = (key, values = {}) => {
    const plural = `${key}_${values.count === 1 && current.language === 'en' ? 'one' : 'other'}`
    const name = plural in english ? plural : key
    return current.translator.fill(english[name] ?? key, values, name)
  }
  async function allIn(language: Language): Promise<Record<Key, string>> {
    const translator = await translatorFor(language)
    const entries = Object.entries<string>(messages).map(([key, text]) => [key, translator.fill(text, {}, key)])
    return Object.fromEntries(entries)
  }
  return Object.assign(t, { in: allIn })
}

/** Finished English text, such as an error of the kernel, in the user's language. Call it where the text is shown. */
export function translate<Shown>(shown: Shown): Shown | string {
  return typeof shown === 'string' ? current.translator.translate(shown) : shown
}

/** Whatever `word` words comes out in one language, whichever is the current one. */
export type Wording = <Text>(word: () => Text) => Text

function wordingWith(language: Language, translator: Translator): Wording {
  return (word) => {
    const chosen = current
    current = { language, translator }
    try {
      return word()
    } finally {
      current = chosen
    }
  }
}

export const inEnglish: Wording = wordingWith('en', ENGLISH)

export async function wordingIn(language: Language): Promise<Wording> {
  return wordingWith(language, await translatorFor(language))
}

/** The setting in the text of settings.yaml. It is not parsed, so that a fault in the file is told in that language. */
export function languageIn(settings: string): Language | 'system' {
  return (/(?:^\uFEFF?|^\{.*?)["']?language["']?: *["']?(en|zh)\b/m.exec(settings)?.[1] as Language) ?? 'system'
}

export function languageOf(setting: Language | 'system', systemLocale: string): Language {
  return (setting === 'system' ? systemLocale : setting).startsWith('zh') ? 'zh' : 'en'
}

export function currentLanguage(): Language {
  return current.language
}

/** For the workbench, which then draws everything anew, and the other front ends. Plugins change the setting instead. */
export async function setLanguage(language: Language): Promise<void> {
  wanted = language
  const translator = await translatorFor(language)
  if (wanted === language) current = { language, translator }
}
