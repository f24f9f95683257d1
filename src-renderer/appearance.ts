import { createStore, type StoreApi } from 'zustand'
import type { Appearance } from '#sdk'
import { currentLanguage, type KernelClient, type Language, setLanguage } from '#sdk/ui'

/** Keeps the page's theme and language in step with the settings and the system. The store holds the language. */
export function followAppearance(kernel: KernelClient): StoreApi<Language> {
  const language = createStore<Language>(currentLanguage)
  const systemIsDark = matchMedia('(prefers-color-scheme: dark)')
  const systemLanguage = navigator.language.startsWith('zh') ? 'zh' : 'en'
  let appearance: Appearance = { theme: 'system', language: 'system' }

  function apply(): void {
    const systemTheme = systemIsDark.matches ? 'dark' : 'light'
    const chosen = appearance.language === 'system' ? systemLanguage : appearance.language
    document.documentElement.dataset.theme = appearance.theme === 'system' ? systemTheme : appearance.theme
    document.documentElement.lang = chosen === 'zh' ? 'zh-CN' : 'en'
    setLanguage(chosen)
    language.setState(chosen)
  }

  apply()
  systemIsDark.addEventListener('change', apply)
  kernel.watch('settings.appearance', {}, (value) => {
    appearance = value
    apply()
  })
  return language
}
