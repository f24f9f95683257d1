import type { Card, Projection } from '#sdk'

declare module '#sdk/session' {
  interface ProjectionStates {
    cards: Card[]
    /** What the cards said that the model has yet to hear: the latest state of each, and each error. */
    cardNews: { seq: number; id: string; kind: 'state' | 'error' | 'restored' | 'inserted'; text: string }[]
  }
}

export const cardsProjection: Projection<'cards'> = {
  key: 'cards',
  onCopy: 'keep',
  init: () => [],
  apply(cards, { type, data, seq }) {
    const change = (id: string, changes: (card: Card) => Partial<Card>): Card[] =>
      cards.map((card) => (card.id === id ? { ...card, ...changes(card) } : card))
    switch (type) {
      case 'card/create':
        return [...cards, { ...data, versions: [seq], errors: [] }]
      case 'card/update':
        return change(data.id, ({ versions }) => ({
          ...data,
          updated: seq,
          ...(data.html !== undefined && { versions: [...versions, seq], errors: [] }),
          ...(data.files && { filesNamed: seq, errors: [] }),
        }))
      case 'card/state':
        return change(data.id, () => ({ state: data.state }))
      case 'card/error':
        return change(data.id, ({ errors }) => ({ errors: [...errors, data.message] }))
      // Anyone can write a log, and so name any file.
      case 'session/imported':
        return cards.map(({ files, ...card }) => card)
      default:
        return cards
    }
  },
}

export const newsProjection: Projection<'cardNews'> = {
  key: 'cardNews',
  onCopy: 'keep',
  init: () => [],
  apply(news, { type, data, seq }) {
    switch (type) {
      case 'card/state':
        return [
          ...news.filter(({ id, kind }) => id !== data.id || kind !== 'state'),
          { seq, id: data.id, kind: 'state', text: JSON.stringify(data.state) },
        ]
      case 'card/error':
        return [...news, { seq, id: data.id, kind: 'error', text: JSON.stringify(data.message) }]
      case 'card/chosen':
        return [...news, { seq, id: data.id, kind: data.how, text: JSON.stringify(data.title) }]
      case 'card/told':
        return news.filter(({ id, kind }) => id !== data.id || kind !== 'error')
      case 'user/message':
        return data.message.id.startsWith(NEWS_ID)
          ? news.filter((each) => each.seq > Number(data.message.id.slice(NEWS_ID.length)))
          : news
      default:
        return news
    }
  },
}

/** The id of a message of news ends in the seq of the latest. */
export const NEWS_ID = 'card-news:'
