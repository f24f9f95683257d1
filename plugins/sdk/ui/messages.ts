import { createInstance } from 'i18next'

export type Language = 'en' | 'zh'

type MessageKey<Key> = Key extends `${infer Base}_${'one' | 'other'}` ? Base : Key
export type Translate<Key> = (key: MessageKey<Key>, values?: Record<string, string | number>) => string

const i18n = createInstance()
void i18n.init({
  lng: 'en',
  fallbackLng: 'en',
  resources: {},
  keySeparator: false,
  nsSeparator: false,
  // React escapes what it draws.
  interpolation: { escapeValue: false },
})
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
  i18n.addResourceBundle('en', ns, messages.en)
  i18n.addResourceBundle('zh', ns, messages.zh)
  return (key, values) => i18n.t(key as string, { ns, count: values?.count as number | undefined, replace: values })
}

export function currentLanguage(): Language {
  return i18n.language as Language
}

/** For the workbench, which then draws everything anew. Plugins change the `language` setting instead. */
export function setLanguage(language: Language): void {
  void i18n.changeLanguage(language)
}
