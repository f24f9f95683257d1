/** The response headers of the window's files, on the desktop and through `serve` alike. */
export function windowHeaders(socketOrigin?: string): Record<string, string> {
  const policy = [
    "default-src 'none'",
    // The PDF preview decodes scans in WebAssembly.
    "script-src 'self' 'wasm-unsafe-eval'",
    // dockview and Radix place their elements with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self'",
    `connect-src ${socketOrigin ?? "'none'"}`,
    // For foreign pages, and for the preview of a local server.
    "frame-src 'self' frame: http://localhost:* http://127.0.0.1:*",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ]
  return headersWith(policy)
}

/** The one file that holds foreign pages. */
export const FRAME_PATH = '/frame.html'

/** What a foreign page may load: what is in its memory and, if it is `served`, its own files. */
export function pagePolicy(served = false): string[] {
  const own = served ? " 'self'" : ''
  return [
    "default-src 'none'",
    "script-src 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval' blob:",
    "worker-src 'none'",
    `style-src 'unsafe-inline' blob:${own}`,
    ...['img', 'font', 'media', 'connect'].map((kind) => `${kind}-src data: blob:${own}`),
    "base-uri 'none'",
    "form-action 'none'",
  ]
}

/** The headers of that file. The page inside it inherits them, and no frame inside it can go anywhere. */
export function frameHeaders(): Record<string, string> {
  const policy = [...pagePolicy(), 'sandbox allow-scripts allow-forms']
  // An empty allowlist also stops what no policy covers, such as preconnecting.
  return { ...headersWith(policy), 'Connection-Allowlist': '();webrtc=block' }
}

function headersWith(policy: string[]): Record<string, string> {
  return {
    'Content-Security-Policy': policy.join('; '),
    'X-Content-Type-Options': 'nosniff',
    'X-DNS-Prefetch-Control': 'off',
    'Referrer-Policy': 'no-referrer',
  }
}
