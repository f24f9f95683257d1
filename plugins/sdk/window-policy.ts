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
    // For the preview of a local server.
    'frame-src http://localhost:* http://127.0.0.1:*',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ]
  return {
    'Content-Security-Policy': policy.join('; '),
    'X-Content-Type-Options': 'nosniff',
    'X-DNS-Prefetch-Control': 'off',
    'Referrer-Policy': 'no-referrer',
  }
}
