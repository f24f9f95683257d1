import { createStore, type StoreApi } from 'zustand'
import type { Appearance } from '#sdk'
import { currentLanguage, type KernelClient, type Language, languageOf, setLanguage } from '#sdk/ui'

/** Keeps the page's theme and language in step with the settings and the system. The store holds the language. */
export function followAppearance(kernel: KernelClient): {
  language: StoreApi<Language>
  loaded(this: void): Promise<void>
} {
  const language = createStore<Language>(currentLanguage)
  const systemIsDark = matchMedia('(prefers-color-scheme: dark)')
  let appearance: Appearance = { theme: 'system', language: 'system' }
  let loading: Promise<void>

  function apply(): void {
    const systemTheme = systemIsDark.matches ? 'dark' : 'light'
    const chosen = languageOf(appearance.language, navigator.language)
    document.documentElement.dataset.theme = appearance.theme === 'system' ? systemTheme : appearance.theme
    loading = setLanguage(chosen).then(() => {
      language.setState(currentLanguage())
      document.documentElement.lang = currentLanguage() === 'zh' ? 'zh-CN' : 'en'
    })
  }

  apply()
  systemIsDark.addEventListener('change', apply)
  kernel.watch('settings.appearance', {}, (value) => {
    appearance = value
    apply()
  })
  return { language, loaded: () => loading }
}
