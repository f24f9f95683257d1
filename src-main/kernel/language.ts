import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { languageIn, languageOf, setLanguage } from '#sdk/shared/labels'
import { orUndefined } from '#sdk/shared/or-undefined'
import { homeOf } from './places.ts'

/** For the command line and Electron's main process, which have things to say with no kernel, or about a broken one. */
export async function followLanguageSetting(systemLocale: string): Promise<void> {
  // The kernel says why, if the file is there and cannot be read.
  const settings = orUndefined(() => readFileSync(join(homeOf(process.env), 'settings.yaml'), 'utf8')) ?? ''
  await setLanguage(languageOf(languageIn(settings), systemLocale))
}

/** Outside Windows, `Intl` takes it from these variables too, but only after loading its data for every locale. */
export function systemLocale(): string {
  if (process.platform === 'win32') return new Intl.Collator().resolvedOptions().locale
  const { LC_ALL, LC_MESSAGES, LANG } = process.env
  return (LC_ALL ?? LC_MESSAGES ?? LANG ?? '').replace(/[.@].*/, '').replaceAll('_', '-')
}
