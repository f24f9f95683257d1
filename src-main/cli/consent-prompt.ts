import type { PluginOffer } from '#sdk'
import { CONSENT_WORDS, describePermission, describeUnsupported, oneLine } from '#sdk/shared'
import { note } from '#sdk/front-end'
import { defineMessages, translate } from '#sdk/shared/labels'
import { askLine } from './ask-line.ts'

const say = defineMessages(CONSENT_WORDS)
const t = defineMessages({ from: '{{plugin}}, from {{source}}', new: ' (new)', revoked: ' (stays revoked)' })

/** What a plugin says of itself must not pass for a line of ours. */
export function describePermissions(keys: string[]): string[] {
  return keys.map((key) => oneLine(describePermission(key, say), Infinity))
}

export function describeOffer(offer: PluginOffer, trusted: boolean): string {
  const { id, version, description, source, permissions, installed, replaces } = offer
  const marks = { new: installed ? t('new') : '', granted: '', revoked: t('revoked') }
  const sandboxed = permissions.some(({ key, state }) => key === 'node' && state !== 'revoked') ? 'node' : 'isolate'
  return [
    oneLine(t('from', { plugin: version ? `${id} ${version}` : id, source }), Infinity),
    description && `  "${oneLine(description, 300)}"`,
    offer.unsupported && oneLine(describeUnsupported(offer.unsupported, say), Infinity),
    installed?.otherSource && say('takesOver', { source: installed.source }),
    permissions.length > 0 ? translate('It asks to:') : !trusted && say('noPermissions'),
    ...permissions.map(({ key, state }) => `  - ${describePermissions([key])[0]}${marks[state]}`),
    offer.inferred && permissions.length > 0 && say('inferred'),
    replaces.length > 0 && oneLine(say('replacesRows', { rows: replaces.join(', ') }), Infinity),
    say(`runsIn_${trusted ? 'kernel' : sandboxed}`),
    installed?.trusted && !trusted && 'It is trusted now, and will no longer be.',
    offer.reloadOnSave && offer.inWorkspace && !trusted && say('agentCanEdit'),
  ]
    .filter(Boolean)
    .join('\n')
}

export async function askConsent(offer: PluginOffer, trusted: boolean, signal: AbortSignal): Promise<boolean> {
  note(`${describeOffer(offer, trusted)}\nIts files can be read in ${offer.folder}`)
  return /^y(es)?$/i.test((await askLine(`${trusted ? 'Trust and install' : 'Install'} it? [y/N] `, signal)) ?? '')
}
