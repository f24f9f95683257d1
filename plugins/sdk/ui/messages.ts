import { createInstance } from 'i18next'

export type Language = 'en' | 'zh'

type MessageKey<Key> = Key extends `${infer Base}_${'one' | 'other'}` ? Base : Key
export type Translate<Key> = (key: MessageKey<Key>, values?: Record<string, string | number>) => string

let i18n: ReturnType<typeof createInstance> | undefined
let language: Language = 'en'
let namespaces = 0

/**
 * A plugin's words. `{{name}}` is filled from the values. A plural is the pair `key_one` and `key_other`, chosen by
 * `count`; Chinese needs only `key_other`. Call the result while drawing, so that it follows the language.
 */
export function defineMessages<Key extends string>(messages: {
  en: Record<Key, string>
  zh: NoInfer<Record<Exclude<Key, `${string}_one`>, string> & Partial<Record<Key, string>>>
}): Translate<Key> {
  const ns = `messages${++namespaces}`
  return (key, values) => {
    // Set up at the first use, so that defining words costs a start nothing. React escapes what it draws.
    if (!i18n)
      void (i18n = createInstance()).init({
        lng: 'en',
        resources: {},
        keySeparator: false,
        nsSeparator: false,
        interpolation: { escapeValue: false },
      })
    if (!i18n.hasResourceBundle(language, ns)) i18n.addResourceBundle(language, ns, messages[language])
    return i18n.t(key as string, { ns, lng: language, count: values?.count as number | undefined, replace: values })
  }
}

export function currentLanguage(): Language {
  return language
}

/** For the workbench, which then draws everything anew. Plugins change the `language` setting instead. */
export function setLanguage(chosen: Language): void {
  language = chosen
}
