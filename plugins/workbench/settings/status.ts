import type { OutputOf, RpcFeeds } from '#sdk'
import { useFeed, useWorkbench } from '#sdk/ui'

/** The state of the settings files that bear on the open folder. */
export function useSettingsStatus(): OutputOf<RpcFeeds['settings.status']> | undefined {
  const cwd = useWorkbench((state) => state.cwd)
  return useFeed('settings.status', { cwd }).value
}
