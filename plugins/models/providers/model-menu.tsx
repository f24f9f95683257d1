import { Search, Settings2 } from 'lucide-react'
import { type ReactElement, type ReactNode, useState } from 'react'
import { Dialog, EmptyState, Form, Menu, type MenuItem, Muted, TextInput } from '#sdk/ui'
import type { ProviderView } from './contract.ts'
import { t } from './messages.ts'
import css from './ui.module.css'

/** A provider with more models than this shows only its own additions and the chosen one. The rest are searched. */
const MENU_MODELS = 8
const SEARCH_RESULTS = 50

export interface ModelMenuProps {
  trigger: ReactElement
  providers: ProviderView[]
  /** `provider/model` */
  value?: string
  onChoose(this: void, model: string): void
  onManage?(this: void): void
  side?: 'top' | 'bottom'
  align?: 'start' | 'end'
}

export function ModelMenu({ providers, value, onChoose, onManage, ...menu }: ModelMenuProps): ReactNode {
  const [isSearching, setSearching] = useState(false)

  function itemsOf({ id: provider, entry, models }: ProviderView): MenuItem[] {
    const isNear = (id: string): boolean =>
      `${provider}/${id}` === value || Boolean(entry.models?.some((own) => own.id === id))
    return models
      .filter(({ id }) => models.length <= MENU_MODELS || isNear(id))
      .map(({ id, name = id }) => ({
        label: name,
        checked: `${provider}/${id}` === value,
        onSelect: () => onChoose(`${provider}/${id}`),
      }))
  }

  const more: MenuItem[] = []
  if (providers.some(({ models }) => models.length > MENU_MODELS))
    more.push({ icon: Search, label: t('allModels'), onSelect: () => setSearching(true) })
  if (onManage) more.push({ icon: Settings2, label: t('manage'), onSelect: onManage })

  return (
    <>
      <Menu
        {...menu}
        groups={[...providers.map((each) => ({ label: each.name, items: itemsOf(each) })), { items: more }]}
      />
      {isSearching && <ModelSearch providers={providers} onChoose={onChoose} onClose={() => setSearching(false)} />}
    </>
  )
}

type ModelSearchProps = Pick<ModelMenuProps, 'providers' | 'onChoose'> & { onClose(this: void): void }

function ModelSearch({ providers, onChoose, onClose }: ModelSearchProps): ReactNode {
  const [query, setQuery] = useState('')
  const words = query.toLowerCase().split(/\s+/)
  const matches = providers
    .flatMap((provider) => provider.models.map(({ id, name = id }) => ({ name, route: `${provider.id}/${id}` })))
    .filter(({ name, route }) => words.every((word) => `${name} ${route}`.toLowerCase().includes(word)))

  function choose(route: string | undefined): void {
    if (!route) return
    onChoose(route)
    onClose()
  }

  return (
    <Dialog title={t('chooseModel')} onClose={onClose}>
      <Form onSubmit={() => choose(matches[0]?.route)}>
        <TextInput
          aria-label={t('search')}
          placeholder={t('search')}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <div className={css.results}>
          {matches.slice(0, SEARCH_RESULTS).map(({ name, route }) => (
            <button key={route} type="button" className={css.result} onClick={() => choose(route)}>
              <span>{name}</span>
              <Muted>{route}</Muted>
            </button>
          ))}
          {matches.length > SEARCH_RESULTS && (
            <p className={css.rest}>{t('more', { count: matches.length - SEARCH_RESULTS })}</p>
          )}
          {matches.length === 0 && <EmptyState icon={Search} title={t('noMatch')} description={t('noMatchHint')} />}
        </div>
      </Form>
    </Dialog>
  )
}
