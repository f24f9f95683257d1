import { Search, Settings2 } from 'lucide-react'
import { type ReactElement, type ReactNode, useState } from 'react'
import { holdsEveryWord } from '#sdk/shared'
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
  const [searched, setSearched] = useState<ProviderView>()

  function itemsOf(provider: ProviderView): MenuItem[] {
    const { entry, models } = provider
    const isShort = models.length <= MENU_MODELS
    const items = routesOf(provider)
      .filter(({ id, route }) => isShort || route === value || entry.models?.some((own) => own.id === id))
      .map(({ name, route }) => ({ label: name, checked: route === value, onSelect: () => onChoose(route) }))
    const all = { icon: Search, label: t('allModels', { total: models.length }), onSelect: () => setSearched(provider) }
    return items.length === models.length ? items : [...items, all]
  }

  const groups = providers.map((provider) => ({ label: provider.name, items: itemsOf(provider) }))
  const manage = onManage ? [{ icon: Settings2, label: t('manage'), onSelect: onManage }] : []
  return (
    <>
      <Menu {...menu} groups={[...groups, { items: manage }]} />
      {searched && <ModelSearch provider={searched} onChoose={onChoose} onClose={() => setSearched(undefined)} />}
    </>
  )
}

function routesOf(provider: ProviderView): { id: string; name: string; route: string }[] {
  return provider.models.map(({ id, name = id }) => ({ id, name, route: `${provider.id}/${id}` }))
}

type ModelSearchProps = Pick<ModelMenuProps, 'onChoose'> & { provider: ProviderView; onClose(this: void): void }

function ModelSearch({ provider, onChoose, onClose }: ModelSearchProps): ReactNode {
  const [query, setQuery] = useState('')
  const matches = routesOf(provider).filter(({ name, route }) => holdsEveryWord(query, name, route))

  function choose(route: string | undefined): void {
    if (!route) return
    onChoose(route)
    onClose()
  }

  return (
    <Dialog title={t('chooseModel')} description={provider.name} onClose={onClose}>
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
