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

/** Its headers. The page inside it inherits them, and no frame inside it can go anywhere. */
export function frameHeaders(): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval'",
    "style-src 'unsafe-inline'",
    ...['img', 'font', 'media'].map((kind) => `${kind}-src data: blob:`),
    "base-uri 'none'",
    "form-action 'none'",
    'sandbox allow-scripts allow-forms',
  ]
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
