import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'

/** A server on loopback that gives one answer to every request: JSON, a text, or a bare status. */
export interface Feed {
  url: string
  answer: object | string | number
  requests: number
  close(this: void): Promise<void>
}

export async function startFeed(answer: Feed['answer']): Promise<Feed> {
  const server = createServer((_request, response) => {
    feed.requests++
    if (typeof feed.answer === 'number') response.writeHead(feed.answer).end()
    else response.end(typeof feed.answer === 'string' ? feed.answer : JSON.stringify(feed.answer))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const feed: Feed = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/latest.json`,
    answer,
    requests: 0,
    close: () => new Promise((closed) => server.close(() => closed()).closeAllConnections()),
  }
  return feed
}
