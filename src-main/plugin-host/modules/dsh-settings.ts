export function settingsNamespace(name: string): string {
  return name
}

/** In dsh it lays the settings page over the row's config. Here the user's options are in that config already. */
export function installSettingsSection(): void {}
