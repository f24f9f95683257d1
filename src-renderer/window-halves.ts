import type { Plugin } from '@deepseek-ai/cordis'

/** In the window's own script, which loads while the kernel boots. What is heavy, each plugin loads when it is needed. */
export const WINDOW_HALVES = import.meta.glob<Plugin>('../plugins/*/*/ui.tsx', { eager: true })
