import type { Disposer } from '../registry.ts'

/** Like an event of the kernel, for news that stays inside one plugin. */
export interface Notifier<News = void> {
  notify(this: void, news: News): void
  subscribe(this: void, listener: (news: News) => void): Disposer
}

export function createNotifier<News = void>(): Notifier<News> {
  const listeners = new Set<(news: News) => void>()
  return {
    notify: (news) => listeners.forEach((listener) => listener(news)),
    subscribe(listener) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}
