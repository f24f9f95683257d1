import { COLLECTION_WORDS, type CollectionFacts, type PluginOffer } from '#sdk'
import { CONSENT_WORDS, describeLink, describePermission, describeUnsupported, oneLine } from '#sdk/shared'
import { note } from '#sdk/front-end'
import { defineMessages, translate } from '#sdk/shared/labels'
import { askLine } from './ask-line.ts'

const say = defineMessages({ ...CONSENT_WORDS, ...COLLECTION_WORDS })
const t = defineMessages({ from: '{{plugin}}, from {{source}}', new: ' (new)', revoked: ' (stays revoked)' })

/** What a plugin says of itself must not pass for a line of ours. */
export function describePermissions(keys: string[]): string[] {
  return keys.map((key) => oneLine(describePermission(key, say), Infinity))
}

/** Every character of a command shows, also one that a terminal would act on. */
const visible = (line: string): string =>
  line.replaceAll(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (sign) => `\\u{${sign.codePointAt(0)!.toString(16)}}`)

export function describeCollection(facts: CollectionFacts): string[] {
  const has = (['skills', 'commands', 'agents'] as const).filter((part) => facts[part].length > 0)
  const runs = (['hooks', 'servers'] as const).filter((part) => facts[part].length > 0)
  const unused = facts.unused.map((part) => translate(part)).join(', ')
  return [
    ...has.map((part) => `${say(`has_${part}`, { count: facts[part].length })}: ${facts[part].join(', ')}`),
    ...(unused ? [say('unusedParts', { parts: unused })] : []),
    ...runs.flatMap((part) => [`${say(`runs_${part}`)}:`, ...facts[part].map((line) => `  - ${line}`)]),
    ...(runs.length === 0 ? [say('runsNothing')] : []),
  ].map(visible)
}

export function describeOffer(offer: PluginOffer, trusted: boolean): string {
  const { id, version, description, source, permissions, installed, replaces, collection, marketplace } = offer
  const marks = { new: installed ? t('new') : '', granted: '', revoked: t('revoked') }
  const sandboxed = permissions.some(({ key, state }) => key === 'node' && state !== 'revoked') ? 'node' : 'isolate'
  const head = [
    oneLine(t('from', { plugin: version ? `${id} ${version}` : id, source }), Infinity),
    description && `  "${oneLine(description, 300)}"`,
    offer.unsupported && oneLine(describeUnsupported(offer.unsupported, say), Infinity),
    installed?.otherSource && say('takesOver', { source: installed.source }),
    offer.runsChanged && say('runsChanged'),
  ]
  const ofFiles = collection
    ? describeCollection(collection)
    : marketplace && [say('marketplaceOf', { count: marketplace.size })]
  const terms = ofFiles ?? [
    permissions.length > 0 ? translate('It asks to:') : !trusted && say('noPermissions'),
    ...permissions.map(({ key, state }) => `  - ${describePermissions([key])[0]}${marks[state]}`),
    offer.inferred && permissions.length > 0 && say('inferred'),
    ...(trusted ? [] : offer.links).flatMap((link) => {
      const { text, permissions: keys } = describeLink(link, id, say)
      return [oneLine(text, Infinity), ...describePermissions(keys).map((line) => `  - ${line}`)]
    }),
    replaces.length > 0 && oneLine(say('replacesRows', { rows: replaces.join(', ') }), Infinity),
    say(`runsIn_${trusted ? 'kernel' : sandboxed}`),
    installed?.trusted && !trusted && 'It is trusted now, and will no longer be.',
    offer.reloadOnSave && offer.inWorkspace && !trusted && say('agentCanEdit'),
  ]
  return [...head, ...terms].filter(Boolean).join('\n')
}

export async function askConsent(offer: PluginOffer, trusted: boolean, signal: AbortSignal): Promise<boolean> {
  note(`${describeOffer(offer, trusted)}\nIts files can be read in ${offer.folder}`)
  return /^y(es)?$/i.test((await askLine(`${trusted ? 'Trust and install' : 'Install'} it? [y/N] `, signal)) ?? '')
}
