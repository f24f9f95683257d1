const CERTIFICATE_VARIABLES = /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO)$/

/** The variables that name the authorities which the user's programs trust, as on a company's network. */
export function certificateVariablesIn(env: Record<string, string | undefined>): string[] {
  return Object.keys(env).filter((name) => env[name] && CERTIFICATE_VARIABLES.test(name))
}
