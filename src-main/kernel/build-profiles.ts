// What the build does with the shipped profiles, so that no start has to.
import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import type { Plugin } from 'vite'

const MODULE = 'bridle:profiles'

type ShippedRow = { id: string; name: string; before?: string }
type Profile = { bundles: string[]; with?: string[]; without?: string[] }

const read = (file: string): unknown => parse(readFileSync(`resources/profiles/${file}.yaml`, 'utf8'))

/** In the order of the `app` profile's bundles, but for a row that asks to come `before` another. */
function rowsOf(profile: string): (ShippedRow & { origin: string })[] {
  const { bundles, with: added = [], without = [] } = read(profile) as Profile
  const rows: ReturnType<typeof rowsOf> = []
  for (const bundle of (read('app') as Profile).bundles) {
    for (const { before, ...row } of read(`bundles/${bundle}`) as ShippedRow[]) {
      if (bundles.includes(bundle) ? without.includes(row.id) : !added.includes(row.id)) continue
      const place = before === undefined ? rows.length : rows.findIndex(({ id }) => id === before)
      if (place < 0 || !row.name.startsWith(`${bundle}/`))
        throw new Error(`The row ${row.id} is out of place in ${bundle}.yaml.`)
      rows.splice(place, 0, { ...row, origin: `resources/profiles/bundles/${bundle}.yaml` })
    }
  }
  return rows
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
