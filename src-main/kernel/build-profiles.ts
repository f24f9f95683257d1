// What the build does with the shipped profiles, so that no start has to.
import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import type { Plugin } from 'vite'

const MODULE = 'bridle:profiles'

function rowsOf(profile: string): { name: string; origin: string }[] {
  const read = (file: string): unknown => parse(readFileSync(file, 'utf8'))
  const { bundles } = read(`resources/profiles/${profile}.yaml`) as { bundles: string[] }
  return bundles
    .map((bundle) => `resources/profiles/bundles/${bundle}.yaml`)
    .flatMap((origin) => (read(origin) as { name: string }[]).map((row) => ({ ...row, origin })))
}

/** `import profiles from 'bridle:profiles'` gives the rows of each. */
export const shippedProfiles: Plugin = {
  name: 'shipped-profiles',
  resolveId: (id) => (id === MODULE ? `\0${MODULE}` : undefined),
  load: (id) =>
    id === `\0${MODULE}`
      ? `export default ${JSON.stringify({ app: rowsOf('app'), headless: rowsOf('headless') })}`
      : undefined,
}

/** Tells the entries of a profile's plugins. As one file with all that they import, they load much sooner. */
export function isEntryOf(profile: string): (id: string) => boolean {
  const entries = rowsOf(profile).map(({ name }) => `/plugins/${name}/index.ts`)
  return (id) => entries.some((entry) => id.replaceAll('\\', '/').endsWith(entry))
}
