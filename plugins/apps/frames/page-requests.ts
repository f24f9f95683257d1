// Lets `fetch` and `XMLHttpRequest` read the page's files. Any other address meets the policy.
import { failure, fileAddressOf, loadFile, pathOf } from './page-files.ts'

function checkReads(method: string, address: string): void {
  if (!/^(GET|HEAD)$/i.test(method)) throw failure(`${pathOf(address)} can only be read: a card has no server.`)
}

function serveFetch(): void {
  const native = fetch
  window.fetch = async (input, options) => {
    const request = input instanceof Request ? input : undefined
    const address = fileAddressOf(request?.url ?? String(input))
    if (!address) return native(input, options)
    checkReads(options?.method ?? request?.method ?? 'GET', address)
    const blob = await loadFile(address)
    const signal = options?.signal ?? request?.signal
    signal?.throwIfAborted()
    const response = new Response(blob, { statusText: 'OK', headers: { 'Content-Length': String(blob.size) } })
    return Object.defineProperty(response, 'url', { value: address })
  }
}

function serveXhr(): void {
  const { prototype } = XMLHttpRequest
  const { open, send, abort } = prototype
  const wanted = new WeakMap<XMLHttpRequest, { address: string }>()

  prototype.open = function (this: XMLHttpRequest, ...args: [method: string, url: string | URL, async?: boolean]) {
    const [method, url, isAsync = true] = args
    const address = fileAddressOf(String(url))
    wanted.delete(this)
    if (address) {
      checkReads(method, address)
      if (!isAsync) throw failure(`${pathOf(address)} was not loaded: a card cannot make a synchronous request.`)
      wanted.set(this, { address })
    }
    Reflect.apply(open, this, args)
  }
  prototype.send = function (body) {
    const request = wanted.get(this)
    if (!request) return send.call(this, body)
    const sendTo = (url: string): void => {
      if (wanted.get(this) !== request) return URL.revokeObjectURL(url)
      open.call(this, 'GET', url, true)
      send.call(this)
      this.addEventListener('loadend', () => URL.revokeObjectURL(url), { once: true })
    }
    // An address that has no blob fails as a request does.
    loadFile(request.address).then(
      (blob) => sendTo(URL.createObjectURL(blob)),
      () => sendTo('blob:null/missing'),
    )
  }
  prototype.abort = function () {
    wanted.delete(this)
    abort.call(this)
  }
}

export function serveRequests(): void {
  serveFetch()
  serveXhr()
}
