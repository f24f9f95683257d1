import { Blocks, Network, Puzzle } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { InstalledPlugin } from '#sdk'
import {
  Badge,
  Button,
  EmptyState,
  Form,
  ListHeading,
  LoadState,
  Notice,
  SidebarBody,
  Stack,
  TextBox,
  useAsyncAction,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import { t as words } from './collection-messages.ts'
import { t } from './messages.ts'
import css from './plugins.module.css'
import { StateBadge } from './state-badge.tsx'
import { BUILT_INS_VIEW, pluginTab } from './tabs.ts'
import { newTicket } from './tickets.ts'

export function Sidebar(): ReactNode {
  const { workbench, actions } = useWindow()
  const { value, error } = useFeed('plugins.installed', {})
  return (
    <SidebarBody controls={<InstallBox />}>
      <div className={css.sidebar}>
        <div className={css.installed}>
          <LoadState value={value} error={error} />
          {value?.plugins.length === 0 && <EmptyState icon={Puzzle} title={t('none')} description={t('noneHint')} />}
          <Group title={t('installed')} plugins={value?.plugins.filter(({ marketplace }) => !marketplace)} />
          <Group title={words('marketplaces')} plugins={value?.plugins.filter(({ marketplace }) => marketplace)} />
        </div>
        <div className={css.links}>
          <Button
            variant="ghost"
            size="sm"
            icon={Blocks}
            onClick={() => workbench.open({ id: BUILT_INS_VIEW, view: BUILT_INS_VIEW })}
          >
            {t('builtIn')}
          </Button>
          {actions.has('inspector.open') && (
            <Button variant="ghost" size="sm" icon={Network} onClick={() => actions.run('inspector.open', {})}>
              {t('inspector')}
            </Button>
          )}
        </div>
      </div>
    </SidebarBody>
  )
}

function InstallBox(): ReactNode {
  const { kernel, workbench } = useWindow()
  const request = useRequest()
  const [source, setSource] = useState('')
  const [ticket, setTicket] = useState('')
  const install = useAsyncAction(async () => {
    const own = newTicket()
    setTicket(own)
    const id = await kernel.call('plugins.install', { source, cwd: workbench.state.getState().cwd, ticket: own })
    if (!id) return
    setSource('')
    workbench.open(pluginTab(id))
  })
  return (
    <Form onSubmit={() => install.pending || install.run()}>
      <Stack gap={2}>
        <TextBox
          data-plugin-source
          label={t('source')}
          placeholder={t('sourceHint')}
          value={source}
          onChange={setSource}
        />
        <Stack direction="row" gap={2}>
          <Button type="submit" size="sm" pending={install.pending} disabled={!source.trim()}>
            {t('install')}
          </Button>
          {install.pending && (
            <Button size="sm" variant="ghost" onClick={() => request('plugins.cancel', { ticket })}>
              {t('cancel')}
            </Button>
          )}
        </Stack>
        {install.error && <Notice tone="error">{install.error}</Notice>}
      </Stack>
    </Form>
  )
}

function Group({ title, plugins = [] }: { title: string; plugins?: InstalledPlugin[] }): ReactNode {
  return (
    <>
      {plugins.length > 0 && <ListHeading title={title} />}
      {plugins.map((plugin) => (
        <PluginRow key={plugin.id} plugin={plugin} />
      ))}
    </>
  )
}

function PluginRow({ plugin }: { plugin: InstalledPlugin }): ReactNode {
  const { id, description, source, heldSave } = plugin
  const { workbench } = useWindow()
  return (
    <button type="button" className={css.plugin} onClick={() => workbench.open(pluginTab(id))}>
      <span className={css.name}>{id}</span>
      {heldSave ? <Badge tone="warning">{t('saveHeld')}</Badge> : <StateBadge plugin={plugin} />}
      <span className={css.about}>{description ?? source}</span>
    </button>
  )
}
