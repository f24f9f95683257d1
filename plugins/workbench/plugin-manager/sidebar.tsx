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
  PluginStateBadge,
  SidebarBody,
  Stack,
  TextBox,
  useAsyncAction,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import css from './plugins.module.css'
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
          {value?.plugins.length === 0 ? (
            <EmptyState icon={Puzzle} title={t('none')} description={t('noneHint')} />
          ) : (
            value && <ListHeading title={t('installed')} />
          )}
          {value?.plugins.map((plugin) => (
            <PluginRow key={plugin.id} plugin={plugin} />
          ))}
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

function PluginRow({ plugin: { id, description, source, status, heldSave } }: { plugin: InstalledPlugin }): ReactNode {
  const { workbench } = useWindow()
  return (
    <button type="button" className={css.plugin} onClick={() => workbench.open(pluginTab(id))}>
      <span className={css.name}>{id}</span>
      {heldSave ? <Badge tone="warning">{t('saveHeld')}</Badge> : <PluginStateBadge {...status} />}
      <span className={css.about}>{description ?? source}</span>
    </button>
  )
}
