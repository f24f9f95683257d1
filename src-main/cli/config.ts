import { print } from '#sdk/front-end'
import { stringify } from 'yaml'
import { prepareHome } from '../kernel/places.ts'
import { loadRows, type ProfileSources } from '../kernel/profile.ts'

export function dump({ profile, patch }: { profile: ProfileSources['profile']; patch?: string[] }): void {
  const rows = loadRows({ home: prepareHome(process.env), profile, patches: patch })
  print(stringify(rows.map(({ id, name, config, disabled }) => ({ id, name, config, disabled }))).trimEnd())
}
